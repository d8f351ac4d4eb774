//! Two builds side by side: what the second saves.

use serde::Serialize;

use crate::by_fork::{ByFork, FORKS, fork_title};
use crate::measurement::Measurement;
use crate::table::{Table, grouped, saving};

/// The same call to two builds.
#[derive(Clone, Debug)]
pub struct Comparison<'a>(pub [(String, &'a Measurement); 2]);

/// The first's gas less the second's, where both calls succeeded.
#[derive(Serialize)]
struct Saving {
    execution_gas: Option<i64>,
    tx_gas: ByFork<Option<i64>>,
}

impl Comparison<'_> {
    /// The savings, for JSON.
    pub fn saving(&self) -> impl Serialize {
        let less = |gas: [Option<u64>; 2]| Some(gas[0]? as i64 - gas[1]? as i64);
        let tx_gas =
            ByFork::new(FORKS.map(|fork| {
                less(self.both(|one| one.success.on(fork).then(|| one.tx_gas.on(fork))))
            }));
        Saving { execution_gas: less(self.both(execution_gas)), tx_gas }
    }

    /// Each fork's receipts, then what they are made of.
    pub fn table(&self) -> Table {
        let mut table = Table::new("Two builds", &[""], &["First", "Second", "Saving", ""]);
        let mut row = |name: String, figures: [Result<u64, String>; 2]| {
            let saved = match figures {
                [Ok(first), Ok(second)] => {
                    vec![grouped(first as i64 - second as i64), saving(first, second)]
                }
                _ => Vec::new(),
            };
            let cells = figures.map(|figure| figure.map_or_else(|status| status, grouped));
            table.row([name].into_iter().chain(cells).chain(saved));
        };
        for fork in FORKS {
            let receipt = |one: &Measurement| match one.success.on(fork) {
                true => Ok(one.tx_gas.on(fork)),
                false => Err(one.status(fork)),
            };
            row(format!("{} receipt", fork_title(fork)), self.both(receipt));
        }
        row("Execution gas".into(), self.both(|one| execution_gas(one).ok_or("failed".into())));
        row("Calldata bytes".into(), self.both(|one| Ok(one.calldata_bytes as u64)));
        row("Code bytes".into(), self.both(|one| Ok(one.runtime_bytes as u64)));
        let [(first, _), (second, _)] = &self.0;
        let table = table.note(format!("First: {first}. Second: {second}."));
        let [first, second] = self.both(|one| one.profile.output.clone());
        let differ = first != second && !self.both(execution_gas).contains(&None);
        differ
            .then_some("The two calls returned different data, so they may not do the same work.")
            .into_iter()
            .fold(table, Table::note)
    }

    fn both<T>(&self, figure: impl Fn(&Measurement) -> T) -> [T; 2] {
        self.0.each_ref().map(|(_, one)| figure(one))
    }
}

fn execution_gas(one: &Measurement) -> Option<u64> {
    one.profile.failure.is_none().then_some(one.execution_gas)
}
