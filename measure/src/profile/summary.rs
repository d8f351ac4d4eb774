//! A profile as tables and as a flame graph.

use inferno::flamegraph::{self, Options};

use super::gas::Profile;
use crate::distinct::distinct;
use crate::error::Error;
use crate::table::{Table, grouped, printable, share};

impl Profile {
    /// The phases, the precompiles, and the `top` dearest functions and opcodes.
    pub fn tables(&self, top: usize) -> Vec<Table> {
        let mut tables = Vec::new();
        if self.phases.len() > 1 {
            tables.push(self.phase_table());
        }
        if !self.precompiles.is_empty() {
            tables.push(self.precompile_table());
        }
        tables.extend([self.function_table(top), self.opcode_table(top)]);
        tables
    }

    /// An SVG flame graph, in which a function is as wide as its gas.
    pub fn flame_graph(&self, title: &str) -> Result<String, Error> {
        let mut options = Options::default();
        options.title = printable(title);
        options.count_name = "gas".to_owned();
        options.deterministic = true;
        // With a fixed width the labels are laid out without scripts, as in an `img` element.
        options.image_width = Some(1200);
        let mut svg = Vec::new();
        flamegraph::from_lines(&mut options, self.stacks.iter().map(String::as_str), &mut svg)
            .map_err(|error| Error::Drawing(error.to_string()))?;
        Ok(String::from_utf8_lossy(&svg).into_owned())
    }

    fn phase_table(&self) -> Table {
        let rounds = distinct(self.phases.iter().filter_map(|phase| phase.round));
        let headings: Vec<_> = rounds.iter().map(|round| format!("Round {round}")).collect();
        let figures: Vec<_> =
            ["Gas", "Share"].into_iter().chain(headings.iter().map(String::as_str)).collect();
        let mut table = Table::new("Gas by phase", &["Phase"], &figures);
        for name in self.phase_names() {
            let gas = self.phase_gas(name);
            let by_round = rounds.iter().map(|&round| {
                let found = self.phases.iter().find(|p| p.name == name && p.round == Some(round));
                found.map(|phase| grouped(phase.gas)).unwrap_or_default()
            });
            let cells = [name.to_owned(), grouped(gas), share(gas, self.execution_gas)];
            table.row(cells.into_iter().chain(by_round));
        }
        table.row(["total".to_owned(), grouped(self.execution_gas)]);
        table
    }

    fn precompile_table(&self) -> Table {
        let figures = ["Calls", "Charged", "Call instructions", "Calling functions"];
        let mut table = Table::new("Gas by precompile", &["Precompile"], &figures);
        for used in &self.precompiles {
            let gas = [used.calls, used.charged_gas, used.call_gas, used.wrapper_gas];
            table.row([used.name.clone()].into_iter().chain(gas.map(grouped)));
        }
        table
    }

    fn function_table(&self, top: usize) -> Table {
        let figures = ["Own gas", "Share", "With callees", "Calls"];
        let mut table = Table::new("Gas by function", &["Function"], &figures);
        for function in self.functions.iter().take(top) {
            table.row([
                function.name.clone(),
                grouped(function.own_gas),
                share(function.own_gas, self.execution_gas),
                grouped(function.total_gas),
                if function.counted { grouped(function.calls) } else { String::new() },
            ]);
        }
        self.add_rest(&mut table, self.functions.iter().skip(top).map(|rest| rest.own_gas));
        table
    }

    fn opcode_table(&self, top: usize) -> Table {
        let mut table = Table::new("Gas by opcode", &["Opcode"], &["Gas", "Share", "Count"]);
        for opcode in self.opcodes.iter().take(top) {
            let share = share(opcode.gas, self.execution_gas);
            table.row([opcode.name.to_owned(), grouped(opcode.gas), share, grouped(opcode.count)]);
        }
        self.add_rest(&mut table, self.opcodes.iter().skip(top).map(|rest| rest.gas));
        table
    }

    fn add_rest(&self, table: &mut Table, rest: impl ExactSizeIterator<Item = u64>) {
        let (count, gas) = (rest.len(), rest.sum());
        if count > 0 {
            table.row([format!("({count} more)"), grouped(gas), share(gas, self.execution_gas)]);
        }
    }
}
