//! Finds the first place where a trace is wrong, before any work goes into a proof.

use std::collections::HashMap;

use extfield_air::Instance;
use extfield_protocol::ProveError;
use extfield_protocol::air::{Lookups, Stark};

use super::columns::{self, Rows};
use super::witness::Witness;

/// Checks an instance against the constraints and the lookups, as the prover does first.
pub fn check(stark: &Stark, instance: &Instance) -> Result<(), ProveError> {
    Witness::new(stark, instance)?.check()
}

/// Each table, constraint and row at which an instance fails, for testing an AIR.
pub fn violations(stark: &Stark, instance: &Instance) -> Result<Vec<[usize; 3]>, ProveError> {
    let witness = Witness::new(stark, instance)?;
    let rows = witness.rows();
    let of_table = |(table, rows)| {
        witness.failures(table, rows, usize::MAX).into_iter().map(move |[row, c]| [table, c, row])
    };
    Ok(rows.iter().enumerate().flat_map(of_table).collect())
}

impl Witness<'_> {
    pub(super) fn check(&self) -> Result<(), ProveError> {
        let rows = self.rows();
        for (index, (table, rows)) in
            self.stark.constraints().tables().iter().zip(&rows).enumerate()
        {
            if let Some(&[row, constraint]) = self.failures(index, rows, 1).first() {
                return Err(ProveError::Constraint { table: table.name.clone(), row, constraint });
            }
        }
        self.stark.lookups().map_or(Ok(()), |lookups| self.balance(lookups, &rows))
    }

    /// Rows with a constraint that is not zero, in order: at most `most` from each part of a table.
    fn failures(&self, table: usize, rows: &Rows, most: usize) -> Vec<[usize; 2]> {
        let constraints = &self.stark.constraints().tables()[table].constraints;
        let (script, inputs) = rows.script(self.stark.field(), constraints);
        let failures = |first: usize, outputs: &[&mut [u32]]| {
            let broken =
                (0..outputs.len()).filter(|&c| outputs[c].iter().fold(0, |any, v| any | v) != 0);
            let broken: Vec<_> = broken.collect();
            let len = broken.first().map_or(0, |&c| outputs[c].len());
            let places = (0..len).flat_map(|row| broken.iter().map(move |&c| [row, c]));
            let places = places.filter(|&[row, c]| outputs[c][row] != 0).take(most);
            places.map(|[row, c]| [first + row, c]).collect::<Vec<_>>()
        };
        columns::scan(&script, &inputs, rows.height, failures).concat()
    }

    fn balance(&self, lookups: &Lookups, rows: &[Rows]) -> Result<(), ProveError> {
        let field = self.stark.field();
        // For each bus and tuple: the sum of its counts, and the first block and row that has it.
        let mut totals = HashMap::new();
        for (index, block) in lookups.blocks.iter().enumerate() {
            let (rows, tuple) = (&rows[block.table], &block.tuple);
            let (script, inputs) =
                rows.script(field, &[&[tuple.count], &tuple.fields[..]].concat());
            let values = columns::map(&script, &inputs, rows.height);
            for (row, &count) in values[0].iter().enumerate().filter(|&(_, &count)| count != 0) {
                let fields: Vec<_> = values[1..].iter().map(|field| field[row]).collect();
                let (total, _) = totals.entry((block.bus, fields)).or_insert((0, [index, row]));
                *total = (*total + count) % field.prime();
            }
        }
        let unmatched = totals.into_iter().filter(|(_, (total, _))| *total != 0);
        let Some(((_, tuple), (_, [block, row]))) = unmatched.min_by_key(|(_, (_, place))| *place)
        else {
            return Ok(());
        };
        let block = &lookups.blocks[block];
        let table = self.stark.constraints().tables()[block.table].name.clone();
        Err(ProveError::Lookup { table, row, lookup: block.lookup, tuple })
    }
}
