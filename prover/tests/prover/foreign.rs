//! A proof system of another crate, which this one is, works as ours do.

use std::ops::Range;

use extfield_protocol::Keys;
use extfield_prover::whir::Schedule;
use extfield_prover::{
    Backend, Basis, Calibration, Files, Proof, ProofFileError, ProofSystem, ProofVersion, Protocol,
    ProveError, Prover, Rejection, Security, Statement, Workload, WorkloadError, prove, verify,
};

/// Proves that a number is a square, by sending its root.
#[derive(Debug)]
struct Roots;

#[derive(Debug)]
struct Square(u64);

impl Statement for Square {
    fn read(_: ProofVersion, keys: &Keys) -> Result<Option<Self>, ProofFileError> {
        Ok(keys.get("square").and_then(|square| square.as_u64()).map(Self))
    }

    fn keys(&self) -> Keys {
        Keys::from_iter([("square".to_owned(), self.0.into())])
    }
}

impl ProofSystem for Roots {
    fn protocol() -> &'static str {
        "roots"
    }

    fn read(_: toml::Table, _: Files) -> Result<Self, WorkloadError> {
        Ok(Self)
    }

    fn write(&self) -> Result<String, toml::ser::Error> {
        Ok(String::new())
    }

    fn proof_version(&self) -> ProofVersion {
        ProofVersion::V2
    }

    fn security(&self) -> Security {
        Security::new(&[100.0], 32, Basis::UniqueDecoding)
    }

    fn memory_bytes(&self, _: Backend) -> u64 {
        0
    }

    fn seconds(&self, _: &Calibration, _: Backend) -> (f64, bool) {
        (0.0, false)
    }

    fn prove(&self, _: &Prover, seed: u64) -> Result<Proof, ProveError> {
        Ok(Proof::new(Square(seed * seed), vec![2, seed as u8]))
    }

    fn verify(&self, proof: &Proof) -> Result<(), Rejection> {
        let holds = proof.statement_as::<Square>()?.0 == u64::from(proof.bytes()[1]).pow(2);
        holds.then_some(()).ok_or(Rejection::Check("it is no root".to_owned()))
    }

    fn regions(&self, _: &Proof) -> Result<Vec<(String, Range<usize>)>, Rejection> {
        Ok(vec![("root".to_owned(), 0..2)])
    }
}

#[test]
fn its_workloads_and_proofs_go_through_their_files() {
    let table = [Protocol::of::<Schedule>(), Protocol::of::<Roots>()];
    let text = Workload::new("squares", Roots).unwrap().to_toml();
    let workload = Workload::read(&text, &|_, _| unreachable!(), &table).unwrap();
    assert_eq!(workload.protocol(), "roots");

    let file = prove(&workload, 7).unwrap().encode();
    let proof = Proof::read(&file, [Proof::reader::<Square>()]).unwrap();
    assert_eq!(verify(&workload, &proof), Ok(()));
    assert!(verify(&workload, &proof.with_bytes(vec![2, 8])).is_err());

    assert_eq!(verify(&crate::small(), &proof), Err(Rejection::System));
    assert_eq!(verify(&workload, &prove(&crate::small(), 0).unwrap()), Err(Rejection::System));
    assert!(Proof::decode(&file).unwrap_err().to_string().contains("no proof system"));
}
