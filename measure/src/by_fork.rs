//! The forks that results have a column for.

use extfield_node::Hardfork;
use serde::Serialize;

/// Declares a column for each fork that is [reported as](Hardfork::reported_as) itself.
macro_rules! columns {
    ($($(#[$doc:meta])* $field:ident: $fork:ident,)*) => {
        /// The forks that are reported, oldest first.
        pub const FORKS: [Hardfork; [$(Hardfork::$fork),*].len()] = [$(Hardfork::$fork),*];

        /// A figure for each reported fork.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
        pub struct ByFork<T> {
            $($(#[$doc])* pub $field: T,)*
        }

        impl<T> ByFork<T> {
            /// From figures in the order of [`FORKS`].
            pub fn new([$($field),*]: [T; FORKS.len()]) -> Self {
                Self { $($field),* }
            }

            /// In the order of [`FORKS`].
            fn each(&self) -> [&T; FORKS.len()] {
                [$(&self.$field),*]
            }
        }
    };
}

columns! {
    /// No calldata floor.
    cancun: Cancun,
    /// The floor of EIP-7623, which began with Prague.
    osaka: Osaka,
    /// The floor of EIP-7976.
    amsterdam: Amsterdam,
}

/// Each fork's place in [`FORKS`]. A fork without one stops the build.
const COLUMNS: [usize; Hardfork::ALL.len()] = {
    let (mut columns, mut i) = ([0; Hardfork::ALL.len()], 0);
    while i < columns.len() {
        while FORKS[columns[i]] as usize != Hardfork::ALL[i].reported_as() as usize {
            columns[i] += 1;
            assert!(columns[i] < FORKS.len(), "a fork lacks its line in `columns!`");
        }
        i += 1;
    }
    columns
};

impl<T> ByFork<T> {
    /// The figure of the reported fork that bills as this one does.
    pub fn at(&self, fork: Hardfork) -> &T {
        self.each()[COLUMNS[fork as usize]]
    }
}

impl<T> ByFork<Option<T>> {
    pub(crate) fn is_empty(&self) -> bool {
        self.each().iter().all(|one| one.is_none())
    }
}

impl<T: Copy> ByFork<T> {
    /// In the order of [`FORKS`].
    pub fn all(&self) -> [T; FORKS.len()] {
        self.each().map(|&one| one)
    }

    /// A copy of [`Self::at`].
    pub fn on(&self, fork: Hardfork) -> T {
        *self.at(fork)
    }
}

/// A fork's name in prose.
pub fn fork_title(fork: Hardfork) -> String {
    let (initial, rest) = fork.name().split_at(1);
    initial.to_uppercase() + rest
}

/// The first fork that bills as this reported one does.
pub fn first_like(reported: Hardfork) -> Hardfork {
    Hardfork::ALL.iter().copied().find(|fork| fork.reported_as() == reported).unwrap_or(reported)
}
