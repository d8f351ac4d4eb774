//! The first screen: what the precompiles save, and where they save nothing.

use std::cmp::Ordering::{Equal, Greater, Less};

use extfield_node::Hardfork;

use super::Report;
use super::rows::Row;
use super::signatures::sizes;
use crate::by_fork::{FORKS, fork_title};
use crate::table::{Table, grouped, saving};
use crate::{Arithmetic, Measurement};

/// A workload's gas in software, and with the precompiles.
struct Pair<'a> {
    name: &'a str,
    before: &'a Measurement,
    after: &'a Measurement,
}

/// More names than this are counted and not listed.
const MOST_NAMES: usize = 2;

/// What became of some gas over these workloads, as the rest of a sentence that begins "they".
fn outcome(gas: &[(&str, u64, u64)], what: &str) -> String {
    let group = |wanted| gas.iter().filter(move |(_, before, after)| after.cmp(before) == wanted);
    let names = |wanted| match Vec::from_iter(group(wanted).map(|one| one.0)) {
        names if names.len() == gas.len() && names.len() > 1 => {
            format!(
                "{} of the {} proofs",
                if wanted == Equal { "any" } else { "each" },
                names.len()
            )
        }
        names if names.len() > MOST_NAMES => format!("{} proofs", names.len()),
        names => names.join(" and "),
    };
    let ratio = |one: &(&str, u64, u64)| one.2 as f64 / one.1 as f64;
    let mut cheaper = Vec::from_iter(group(Less));
    cheaper.sort_by(|a, b| ratio(b).total_cmp(&ratio(a)));
    let mut parts = Vec::new();
    if let (Some(least), Some(most)) = (cheaper.first(), cheaper.last()) {
        let range =
            crate::distinct([saving(least.1, least.2), saving(most.1, most.2)]).join(" to ");
        parts.push(format!("take {range} off the {what} of {}", names(Less)));
    }
    let what = if parts.is_empty() { format!("the {what}") } else { "that".to_owned() };
    for (order, verb) in [(Equal, "take nothing off"), (Greater, "raise")] {
        if group(order).next().is_some() {
            parts.push(format!("{verb} {what} of {}", names(order)));
        }
    }
    parts.join(", and ")
}

fn bill(pairs: &[Pair], fork: Hardfork) -> String {
    let gas =
        pairs.iter().map(|one| (one.name, one.before.tx_gas.on(fork), one.after.tx_gas.on(fork)));
    let bills = |one: &Pair| [one.before, one.after].map(|arm| arm.tx_gas.on(fork));
    let others = Vec::from_iter(pairs.iter().filter(|one| bills(one)[1] >= bills(one)[0]));
    let floored = |one: &&Pair| bills(one) == [one.before.floor_gas.on(fork); 2];
    let reason = match !others.is_empty() && others.iter().all(floored) {
        true => ": there, software already pays only the calldata floor",
        false => "",
    };
    format!("On {} they {}{reason}.", fork_title(fork), outcome(&gas.collect::<Vec<_>>(), "bill"))
}

impl Report {
    /// The proofs of a whole computation, or else the bare openings.
    fn pairs(&self) -> Vec<Pair<'_>> {
        let any_whole = self.workloads.iter().any(|subject| subject.workload.whir().is_none());
        let chosen = self.workloads.iter().filter(|one| one.workload.whir().is_none() == any_whole);
        let of = |name, arm| &Row::find(&self.rows, name, arm).measured;
        let pairs = chosen.map(|subject| &*subject.name).map(|name| Pair {
            name,
            before: of(name, Arithmetic::SOFTWARE),
            after: of(name, Arithmetic::PRECOMPILES),
        });
        pairs.collect()
    }

    /// One screen: what the precompiles save on the whole proofs, and where they save nothing.
    pub fn verdict(&self) -> Table {
        let pairs = self.pairs();
        let forks = FORKS.map(|fork| format!("{} bill", fork_title(fork)));
        let figures = [&["Execution"], &forks.each_ref().map(String::as_str)[..]].concat();
        let mut table = Table::new("Verdict", &["Saving on"], &figures);
        for Pair { name, before, after } in &pairs {
            let bills = FORKS.map(|fork| saving(before.tx_gas.on(fork), after.tx_gas.on(fork)));
            let execution = saving(before.execution_gas, after.execution_gas);
            table.row([(*name).to_owned(), execution].into_iter().chain(bills));
        }
        let gas =
            pairs.iter().map(|one| (one.name, one.before.execution_gas, one.after.execution_gas));
        let execution = outcome(&gas.collect::<Vec<_>>(), "execution gas");
        let sentences = [format!("The precompiles {execution}.")];
        let bills = FORKS.map(|fork| bill(&pairs, fork));
        table.lead = [&sentences[..], &bills].concat();
        table.notes = self.findings(&pairs);
        table
    }

    fn findings(&self, pairs: &[Pair]) -> Vec<String> {
        let signatures = sizes(&self.signatures).pop().map(|size| {
            let [members, software, precompiles, ecdsa] = [
                size.members as u64,
                size.verifier.software,
                size.verifier.precompiles,
                size.ecdsa.tx_gas,
            ]
            .map(grouped);
            format!(
                "On Osaka, {members} post-quantum signatures cost {software} gas in software and \
                 {precompiles} with the precompiles. With ECDSA they cost {ecdsa}."
            )
        });
        let shown =
            self.break_even.iter().filter(|one| one.workload == self.break_even[0].workload);
        let break_even = shown.filter_map(|one| {
            let (start, peak) = one.span().filter(|(start, _)| start.slots > 0)?;
            Some(format!(
                "On {}, {} gains once the application also writes {} new storage {}, and its saving reaches {}.",
                fork_title(one.fork),
                one.workload,
                start.slots,
                if start.slots == 1 { "slot" } else { "slots" },
                saving(peak.software, peak.precompiles),
            ))
        });
        let groth16 = format!(
            "A Groth16 check costs {} gas, but needs a trusted setup, and a quantum computer breaks it.",
            grouped(self.groth16.tx_gas)
        );
        let what_if = self.floor_per_byte.map(|floor| {
            let gas = pairs
                .iter()
                .map(|one| (one.name, one.before.at_floor(floor), one.after.at_floor(floor)));
            let outcome = outcome(&gas.collect::<Vec<_>>(), "bill");
            format!("At a floor of {floor} gas a byte they would {outcome} (computed).")
        });
        let sent = self.rows.iter().filter(|row| row.measured.external.is_some()).count();
        let same = self.rows.iter().filter(|row| row.agrees()).count();
        let differs = |row: &Row| row.arithmetic == Arithmetic::PUBLISHED && !row.agrees();
        let hint = match self.rows.iter().any(differs) {
            true => " The published-set rows need a node with their prices.",
            false => "",
        };
        let external = (sent > 0).then(|| {
            format!("On the node at --rpc-url, {same} of {sent} rows cost the same gas as on ours, in execution and on the bill.{hint}")
        });
        let first = signatures.into_iter().chain(break_even);
        first.chain([groth16]).chain(what_if).chain(external).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::outcome;

    #[test]
    fn a_sentence_follows_its_figures() {
        let (less, least, same, more) = (("a", 10, 9), ("b", 10, 5), ("c", 7, 7), ("d", 7, 8));
        for (gas, sentence) in [
            (&[least, less][..], "take 10.0% to 50.0% off the bill of each of the 2 proofs"),
            (&[same], "take nothing off the bill of c"),
            (&[same, same], "take nothing off the bill of any of the 2 proofs"),
            (
                &[less, same, more],
                "take 10.0% off the bill of a, and take nothing off that of c, and raise that of d",
            ),
            (
                &[("many", 10, 9), same, same, same, same],
                "take 10.0% off the bill of many, and take nothing off that of 4 proofs",
            ),
        ] {
            assert_eq!(outcome(gas, "bill"), sentence);
        }
    }
}
