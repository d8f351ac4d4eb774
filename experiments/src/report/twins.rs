//! The opcode `MULFIELD` has a basis of its own, so it checks the proof of a *twin*: the workload
//! that differs only in its basis, and has `-mulfield` after its name.

use extfield_binary::Basis;
use extfield_binary::air::Stark;
use extfield_binary::whir::{Parameters, Schedule};
use extfield_prover::Workload;

use crate::Error;
use crate::workloads::{BUILT_IN, BuiltIn};

const SUFFIX: &str = "-mulfield";

/// The WHIR schedule of a workload over GF(2^128).
pub(super) fn binary(workload: &Workload) -> Option<&Schedule> {
    workload.system::<Schedule>().or_else(|| workload.system().map(Stark::schedule))
}

pub(super) fn is_twin(workload: &Workload) -> bool {
    binary(workload).is_some_and(|schedule| schedule.basis() == Basis::Mulfield)
}

/// The name under which a workload's rows are reported.
pub(super) fn reported_name(workload: &Workload) -> &str {
    let name = workload.name();
    name.strip_suffix(SUFFIX).filter(|_| is_twin(workload)).unwrap_or(name)
}

/// These workloads, with the other half of each built-in pair. A twin follows its workload.
pub(super) fn complete(workloads: &[Workload]) -> Result<Vec<Workload>, Error> {
    let mut all = Vec::new();
    for workload in workloads.iter().filter(|one| !is_twin(one) || BuiltIn::of(one).is_some()) {
        let (name, twin) =
            (reported_name(workload), format!("{}{SUFFIX}", reported_name(workload)));
        let pair = BUILT_IN.iter().filter(|entry| [name, &twin].contains(&entry.name));
        match BuiltIn::of(workload) {
            Some(_) if all.contains(workload) => {}
            Some(_) => all.extend(pair.map(BuiltIn::workload)),
            None => all.push(workload.clone()),
        }
    }
    for twin in workloads.iter().filter(|one| is_twin(one) && BuiltIn::of(one).is_none()) {
        let is_partner = |one: &Workload| {
            one.name() == reported_name(twin) && !is_twin(one) && same_but_for_basis(one, twin)
        };
        let place = all.iter().position(is_partner).ok_or_else(|| {
            Error::Input(format!(
                "workload {} is in the basis of MULFIELD, so it has no software to compare with; \
                 name it NAME{SUFFIX}, and also give the workload NAME, which differs only in \
                 `basis = \"ghash\"`",
                twin.name()
            ))
        })?;
        all.insert(place + 1, twin.clone());
    }
    Ok(all)
}

fn same_but_for_basis(a: &Workload, b: &Workload) -> bool {
    let parameters =
        |one| binary(one).map(|it| Parameters { basis: Basis::Ghash, ..it.parameters().clone() });
    let air = |one| Workload::system::<Stark>(one).map(|it| (it.constraints(), it.log_height()));
    parameters(a) == parameters(b) && air(a) == air(b)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::workloads::named;

    fn completed(workloads: &[Workload]) -> Result<Vec<String>, String> {
        let all = complete(workloads).map_err(|error| error.to_string())?;
        Ok(all.iter().map(|one| one.name().to_owned()).collect())
    }

    #[test]
    fn either_half_of_a_built_in_pair_brings_the_other() {
        let names = ["binary-opening", "binary-opening-mulfield"];
        let [ours, theirs] = names.map(|name| named(name).unwrap());
        for given in [vec![ours.clone()], vec![theirs.clone()], vec![theirs, ours]] {
            assert_eq!(completed(&given).unwrap(), names);
        }
    }

    #[test]
    fn a_users_twin_needs_a_partner_that_differs_only_in_its_basis() {
        let built_in = named("binary-opening").unwrap();
        let own = |name, basis, digest_bytes| {
            let parameters = binary(&built_in).unwrap().parameters().clone();
            let schedule = Schedule::new(Parameters { basis, digest_bytes, ..parameters });
            Workload::new(name, schedule.unwrap()).unwrap()
        };
        let twin = || own("x-mulfield", Basis::Mulfield, 30);
        assert_eq!(completed(&[twin(), own("x", Basis::Ghash, 30)]).unwrap(), ["x", "x-mulfield"]);
        for others in [vec![], vec![own("x", Basis::Ghash, 31)], vec![own("y", Basis::Ghash, 30)]] {
            let fault = completed(&[others, vec![twin()]].concat()).unwrap_err();
            assert!(fault.contains("also give the workload NAME"), "{fault}");
        }
    }
}
