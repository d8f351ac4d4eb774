//! Syntax trees, which stay text until a contract of theirs runs.

use std::sync::OnceLock;

use extfield_solc::{Definitions, parse_tree};
use serde_json::value::RawValue;

/// The syntax trees of one compilation.
#[derive(Debug, Default)]
pub(crate) struct Trees(pub Vec<Box<RawValue>>, pub OnceLock<Definitions>);

impl Trees {
    /// A tree past the limits leaves its functions without names.
    pub fn definitions(&self) -> Definitions {
        let read = || {
            let mut definitions = Definitions::default();
            self.0
                .iter()
                .flat_map(|tree| parse_tree(tree.get()))
                .for_each(|tree| definitions.add(&tree));
            definitions
        };
        self.1.get_or_init(read).clone()
    }
}
