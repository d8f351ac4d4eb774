//! Writes traces that break the rules in a few cells, and keep to them in all others.

use std::array;
use std::collections::BTreeSet;
use std::sync::LazyLock;

use extfield_prover::air::{Instance, LastRow, Stark, violations};
use p3_field::{PrimeCharacteristicRing, PrimeField32};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::poseidon::{Digest, F};
use crate::xmss::layout::*;
use crate::xmss::rules::Row;
use crate::xmss::statement::{ROOT, SIGNERS};
use crate::xmss::trace::{Cells, Seat, first_row};
use crate::xmss::{self, Committee, Message, PublicKey, Signature, Tally, TestSigner, air, scheme};

pub const SLOT: u32 = 0x1234_5679;

pub fn message() -> Message {
    Message::from_hash(array::from_fn(|i| 7 * i as u8))
}

/// Three members, by rank, and their signatures.
pub static MEMBERS: LazyLock<(Committee, Vec<(PublicKey, Signature)>)> = LazyLock::new(|| {
    let signers = [1, 2, 3].map(|seed| TestSigner::new(seed, SLOT..=SLOT));
    let committee = Committee::new(&signers.each_ref().map(TestSigner::public_key)).unwrap();
    let signed = |&key: &PublicKey| {
        let signer = signers.iter().find(|signer| signer.public_key() == key).unwrap();
        (key, signer.sign(&message(), SLOT).unwrap())
    };
    let signatures = committee.keys().iter().map(signed).collect();
    (committee, signatures)
});

/// The seat of a member who signed.
pub fn seat(member: usize) -> Seat<'static> {
    let (key, signature) = &MEMBERS.1[member];
    Seat { member: Some(*key), signed: true, signature, signer: *key }
}

/// The first member's signature, with other randomness, whose encoding is as wanted.
pub fn grind(wanted: impl Fn(Digest) -> bool) -> Signature {
    let (Seat { signature, signer, .. }, mut rng) = (seat(0), ChaCha8Rng::seed_from_u64(0));
    let suits =
        |randomness: &_| wanted(scheme::encode(&message(), randomness, signer.parameter(), SLOT));
    let randomness = std::iter::repeat_with(|| rng.random()).find(suits).unwrap();
    Signature { randomness, ..signature.clone() }
}

pub fn stark(seats: usize) -> Stark {
    static CONSTRAINTS: LazyLock<extfield_prover::air::Constraints> =
        LazyLock::new(xmss::constraints);
    Stark::with_last_row(
        CONSTRAINTS.clone(),
        &[seats * ROWS_PER_MEMBER],
        40,
        LastRow::FollowsItself,
    )
    .unwrap()
}

#[derive(Clone)]
pub struct Trace {
    pub rows: Vec<Cells>,
    pub public: Vec<F>,
}

impl Trace {
    /// `cheat` is given each row's number, column and value. The public root and count are
    /// whatever comes out, so only the cheat itself breaks a constraint.
    pub fn forge(seats: &[Seat], cheat: impl Fn(usize, usize, &mut F)) -> Self {
        let mut public = Tally::new(&MEMBERS.0, message(), SLOT).statement().words();
        let (mut rows, mut row) = (Vec::new(), first_row(&public, MEMBERS.0.salt));
        for seat in seats {
            row[PARAMETER..][..4].copy_from_slice(seat.signer.parameter());
            for index in 0..ROWS_PER_MEMBER {
                let next =
                    seat.complete(index, &mut row, &public, |at, cell| cheat(rows.len(), at, cell));
                rows.push(std::mem::replace(&mut row, next));
            }
        }
        public[ROOT..][..8].copy_from_slice(&row[ROSTER..][..8]);
        public[SIGNERS] = row[COUNT];
        Self { rows, public }
    }

    /// The same where the cheat sets these rows' columns to these values.
    pub fn with(seats: &[Seat], changes: &[(usize, usize, F)]) -> Self {
        Self::forge(seats, |row, column, cell| {
            let change = changes.iter().find(|change| (change.0, change.1) == (row, column));
            *cell = change.map_or(*cell, |change| change.2);
        })
    }

    /// Gives `found` the name and the value of each constraint in one row.
    pub fn evaluate(&self, index: usize, found: impl FnMut(&'static str, F)) {
        let (last, periodic) = (self.rows.len() - 1, &SCHEDULE[index % ROWS_PER_MEMBER]);
        let row = Row { cells: &self.rows[index], periodic, public: &self.public };
        let edges = [index == 0, index == last].map(F::from_bool);
        air::constrain(&row, &self.rows[last.min(index + 1)], edges, found);
    }

    pub fn instance(&self) -> Instance {
        let canonical = |values: &[F]| values.iter().map(F::as_canonical_u32).collect();
        Instance::new(canonical(&self.public), vec![canonical(self.rows.as_flattened())])
    }

    /// The numbers of the exported constraints that it breaks.
    pub fn broken(&self) -> BTreeSet<usize> {
        static STARKS: LazyLock<[Stark; 3]> = LazyLock::new(|| [1, 2, 4].map(stark));
        let stark = &STARKS[(self.rows.len() / ROWS_PER_MEMBER).ilog2() as usize];
        violations(stark, &self.instance()).unwrap().into_iter().map(|[_, c, _]| c).collect()
    }
}

/// The name of each constraint, in order.
pub static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let mut names = Vec::new();
    Trace::with(&[seat(0)], &[]).evaluate(0, |name, _| names.push(name));
    names
});
