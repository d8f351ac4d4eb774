//! Each cheating prover is caught, by the check that it names.

use std::collections::HashSet;

use extfield_binary::cheats::{self, Check, Equivocation, Forgery};
use extfield_binary::whir::{Parameters, Schedule, Statement};
use extfield_binary::{Basis, verify_opening};
use extfield_prover::{Proof, ProofSystem, Rejection};

use crate::small::{BASES, Counter, grinding, parameters, stark};

fn failed(rejection: Rejection) -> Check {
    let of = |words: &str| match words.to_lowercase() {
        text if text.contains("merkle") => Check::Tree,
        text if text.contains("final polynomial") => Check::LastQueries,
        text if text.starts_with("zerocheck") => Check::Zerocheck,
        text if text.contains("do not reduce") => Check::RingSwitch,
        text if text.contains("sumcheck") => Check::Sum,
        text => panic!("{text}"),
    };
    match rejection {
        Rejection::Version { .. } => Check::Version,
        Rejection::TrailingBytes(_) => Check::Length,
        Rejection::Statement("value") => Check::Padding,
        Rejection::Commitment => Check::Commitment,
        Rejection::ProofOfWork(_) => Check::Work,
        other => of(&other.to_string()),
    }
}

/// How many different checks they meet.
fn all_fail(system: &dyn ProofSystem, forgeries: Vec<Forgery>) -> usize {
    let catch = |Forgery { name, check, proof }| {
        assert_eq!(system.verify(&proof).map_err(failed), Err(check), "{name}");
        check
    };
    HashSet::<Check>::from_iter(forgeries.into_iter().map(catch)).len()
}

#[test]
fn of_an_opening() {
    let schedule = grinding(Basis::Mulfield);
    assert!(schedule.oracles().iter().all(|o| o.sumcheck_pow_bits * o.query_pow_bits > 0));
    assert_eq!(all_fail(&schedule, cheats::opening(&schedule, 0).unwrap()), 8);
}

#[test]
fn of_an_air() {
    let stark = stark(Counter::constraints(), 128, Basis::Ghash);
    assert_eq!(all_fail(&stark, cheats::air(&stark, &Counter::trace(128)).unwrap()), 8);
}

#[test]
fn one_root_opens_to_two_values_and_one_commitment_does_not() {
    for basis in BASES {
        let plain = parameters(basis, 10, &[3, 3], &[4, 5]);
        let schedule =
            Schedule::new(Parameters { security_level: 16, pow_bits: 2, ..plain }).unwrap();
        let Equivocation { each: [first, second], forgery } =
            cheats::equivocate(&schedule).unwrap();
        let statement = |proof: &Proof| proof.statement_as::<Statement>().unwrap().clone();
        let [a, b, forged] = [&first, &second, &forgery].map(statement);

        assert_eq!(first.bytes()[..21], second.bytes()[..21]);
        assert_eq!(
            [&first, &second].map(|proof| verify_opening(&schedule, proof)),
            [Ok(()), Ok(())]
        );
        assert!(a.points == b.points && a.values != b.values && a.commitment != b.commitment);
        assert_eq!(forged, Statement { commitment: a.commitment, ..b });
        assert_eq!(verify_opening(&schedule, &forgery).map_err(failed), Err(Check::Sum));
    }
}
