//! For each check of a verifier, proofs that fail it and no other.

use extfield_air::BitTrace;
use extfield_protocol::wire::Regions;
use extfield_protocol::{Proof, ProveError};
use extfield_prover::{ProofSystem, Prover};
use p3_field::PrimeCharacteristicRing;

use super::liar::{Liar, Lie};
use crate::air::{self, Stark, prove as steps, reduction, zerocheck};
use crate::channel::{Channel, Draft};
use crate::element::Element;
use crate::weight::Weight;
use crate::whir::{Schedule, Statement, Witness, prove as whir};

/// What a verifier checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// The first byte is the format's number.
    Version,
    /// No bytes follow the last message.
    Length,
    /// The second half of an opening's value is zero.
    Padding,
    /// The root and the answers give the commitment of the statement.
    Commitment,
    /// A nonce solves its proof of work.
    Work,
    /// The rows and their siblings give the root.
    Tree,
    /// The last oracle's rows fold to the final polynomial.
    LastQueries,
    /// WHIR's last claim is the weight times the final polynomial.
    Sum,
    /// The zerocheck's last claim is what the constraints give on the columns' values.
    Zerocheck,
    /// The reduction's last claim is what the values at the conjugates give.
    RingSwitch,
}

/// A proof that is not valid.
#[derive(Clone, Debug)]
pub struct Forgery {
    /// What is wrong in it.
    pub name: String,
    /// The one check that it fails.
    pub check: Check,
    /// The statement and the bytes.
    pub proof: Proof,
}

fn forgery(name: &str, check: Check, proof: Proof) -> Forgery {
    Forgery { name: name.to_owned(), check, proof }
}

/// Forgeries of the opening that `seed` selects.
pub fn opening(schedule: &Schedule, seed: u64) -> Result<Vec<Forgery>, ProveError> {
    let witness = Witness::random(schedule, seed);
    let draft = || whir::draft(&Prover::new(), schedule, &schedule.parameter_digest());
    let converse = |channel: &mut dyn Channel| whir::converse(schedule, witness.clone(), channel);
    let (honest, mut all) = lies(schedule, schedule, &draft, &converse)?;

    let channel = &mut draft()?;
    let committed = whir::commit(schedule, witness.evaluations.clone(), channel);
    let value = Weight::eq(&witness.point).sum(&witness.evaluations) + Element::ONE;
    let proof = whir::prove_value(schedule, committed, (&witness.point, value), channel)?;
    all.push(forgery("value", Check::Sum, proof));

    let restated = |change: fn(&mut Statement)| {
        let mut statement = honest.statement_as::<Statement>().expect("it is an opening").clone();
        change(&mut statement);
        Proof::new(statement, honest.bytes().to_vec())
    };
    all.push(forgery("commitment", Check::Commitment, restated(|s| s.commitment[31] ^= 1)));
    all.push(forgery("value's padding", Check::Padding, restated(|s| s.values[0][31] = 1)));
    Ok(all)
}

/// Forgeries for an AIR, from a trace that meets its constraints.
pub fn air(stark: &Stark, trace: &BitTrace) -> Result<Vec<Forgery>, ProveError> {
    air::check(stark, trace)?;
    let draft = || whir::draft(&Prover::new(), stark.schedule(), &stark.parameter_digest());
    let converse = |channel: &mut dyn Channel| steps::converse(stark, trace, channel);
    let (_, mut all) = lies(stark, stark.schedule(), &draft, &converse)?;

    let is_false = |trace: &BitTrace| air::check(stark, trace).is_err();
    let public = (0..trace.public_values().len()).map(|at| trace.with_public_value_flipped(at));
    if let Some(wrong) = public.rev().find(is_false) {
        let proof = steps::converse(stark, &wrong, &mut draft()?)?;
        all.push(forgery("public value", Check::Zerocheck, proof));
    }
    let cells = (0..trace.height()).rev().flat_map(|row| (0..trace.width()).map(move |c| (row, c)));
    let mut flipped = cells.map(|(row, column)| trace.with_cell_flipped(row, column));
    let Some(wrong) = flipped.find(is_false) else { return Ok(all) };

    // Each commits to the false trace, and speaks of the true one in its first few steps.
    for (name, check, true_steps) in [
        ("trace", Check::Zerocheck, 0),
        ("trace, hidden in the zerocheck", Check::RingSwitch, 1),
        ("trace, hidden in the reduction", Check::RingSwitch, 2),
        ("trace, hidden in the ring switch", Check::Sum, 3),
    ] {
        let of = |step: usize| if step < true_steps { trace } else { &wrong };
        let channel = &mut draft()?;
        let committed = steps::commit(stark, &wrong, channel);
        let row = zerocheck::run(stark, of(0), channel);
        let point = reduction::run(stark, of(1), &row, channel)?;
        let claims = steps::switch_ring(&steps::packed(stark, of(2)), &point, channel);
        all.push(forgery(name, check, steps::open(stark, &wrong, committed, claims, channel)?));
    }
    Ok(all)
}

/// The honest proof, and those with one wrong message, nonce, row, sibling or codeword.
fn lies(
    system: &dyn ProofSystem,
    schedule: &Schedule,
    draft: &dyn Fn() -> Result<Draft, ProveError>,
    converse: &dyn Fn(&mut dyn Channel) -> Result<Proof, ProveError>,
) -> Result<(Proof, Vec<Forgery>), ProveError> {
    let honest = converse(&mut draft()?)?;
    let regions: Regions = system.regions(&honest).expect("an honest proof decodes");
    let lying = |lie| converse(&mut Liar(draft()?, lie));
    let edited = |at: usize| {
        let mut bytes = honest.bytes().to_vec();
        bytes[at] ^= 1;
        honest.with_bytes(bytes)
    };
    let longer = honest.with_bytes([honest.bytes(), &[0]].concat());
    let mut all = vec![forgery("trailing byte", Check::Length, longer)];
    for (name, range) in regions {
        let has = |word| name.split(' ').any(|part| part == word);
        let (check, proof) = match () {
            () if has("version") => (Check::Version, edited(range.start)),
            () if has("siblings") => (Check::Tree, edited(range.end - 1)),
            () if has("root") => (Check::Tree, lying(Lie::At(range.start))?),
            () if has("nonce") => (Check::Work, lying(Lie::At(range.start))?),
            () if has("zerocheck") => (Check::Zerocheck, lying(Lie::At(range.start))?),
            () if has("reduction") => (Check::RingSwitch, lying(Lie::At(range.start))?),
            () if has("sumcheck") || has("answer") => (Check::Sum, lying(Lie::At(range.start))?),
            // Two checks read each of the others. Whole codewords and traces are falsified instead.
            () => continue,
        };
        all.push(Forgery { name, check, proof });
    }
    for (t, oracle) in schedule.oracles().iter().enumerate() {
        let check = if t + 1 < schedule.oracles().len() { Check::Sum } else { Check::LastQueries };
        let proof = lying(Lie::Codeword(oracle.variables))?;
        all.push(Forgery { name: format!("oracle {t} codeword"), check, proof });
    }
    Ok((honest, all))
}
