//! How fast go-ethereum imports the worst blocks, from a recorded run of `extfield price`.

use extfield_precompiles::PrecompileSet;
use serde::{Deserialize, Serialize};

use crate::Table;
use crate::table::grouped;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub(crate) struct WorstCase {
    client: String,
    blocks: Vec<Block>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
struct Block {
    operation: String,
    call: String,
    mgas_per_second: f64,
    times_ecrecover: f64,
}

impl WorstCase {
    /// The draft's operations, and ecrecover.
    pub fn recorded() -> Self {
        #[derive(Deserialize)]
        struct Record {
            geth: WorstCase,
        }
        let record = serde_json::from_str::<Record>(include_str!("../../geth-pricing.json"));
        let mut worst = record.expect("the record is valid").geth;
        let names = Vec::from_iter(PrecompileSet::minimal().operations().map(|one| one.name()));
        worst.blocks.retain(|b| b.operation == "ecrecover" || names.contains(&&*b.operation));
        worst
    }

    pub fn table(&self) -> Table {
        let (title, figures) = ("The worst blocks in go-ethereum", ["Mgas/s", "Times ecrecover"]);
        let mut table = Table::new(title, &["Operation", "Call"], &figures);
        for Block { operation, call, mgas_per_second, times_ecrecover } in &self.blocks {
            let rate = grouped(mgas_per_second.round() as u64);
            table.row([operation.clone(), call.clone(), rate, format!("{times_ecrecover:.1}")]);
        }
        table.note(format!(
            "Recorded with {}, and not measured in this run. `extfield price --geth` repeats it.",
            self.client
        ))
    }
}
