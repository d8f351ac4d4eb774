//! A table as a JSON array. Each innermost array is a row.

use std::fmt;
use std::io::Read;

use serde::Deserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::cells;
use super::table::{Fault, Place, Table};

/// Points, their coordinates, and the coefficients of each.
const MAX_DEPTH: usize = 3;

/// Adds the array's rows to `table`, holding the text of one item at a time.
pub fn read(text: impl Read, prime: u32, table: &mut Table) -> Result<(), Fault> {
    let mut walk = Walk { table, prime, path: Vec::new(), fault: None };
    let mut parser = serde_json::Deserializer::from_reader(text);
    parser.deserialize_seq(&mut walk).and_then(|()| parser.end()).map_err(|error| {
        match walk.fault {
            Some(fault) => Fault::At(Place::Item(walk.path), fault),
            None => Fault::Whole(format!("it is not a JSON array of numbers or of rows: {error}")),
        }
    })
}

struct Walk<'a> {
    table: &'a mut Table,
    prime: u32,
    path: Vec<usize>,
    fault: Option<String>,
}

impl Walk<'_> {
    fn refuse<E: Error>(&mut self, fault: String) -> E {
        E::custom(self.fault.get_or_insert(fault))
    }
}

impl<'de> Visitor<'de> for &mut Walk<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let (start, mut count, mut has_rows) = (self.table.numbers.len(), 0, None);
        // Only an item's own text tells 1230000000 from a rounded 1.23e9.
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            self.path.push(count);
            let (text, is_row) = (item.get(), item.get().starts_with('['));
            if *has_rows.get_or_insert(is_row) != is_row || is_row && self.path.len() == MAX_DEPTH {
                let remedy = "give one array of numbers, or one array for each row";
                return Err(self.refuse(format!("`{text:.40}` is at the wrong depth; {remedy}")));
            }
            if is_row {
                item.deserialize_seq(&mut *self).map_err(Error::custom)?;
            } else {
                let number = cells::number(text, self.prime).map_err(|fault| self.refuse(fault))?;
                self.table.numbers.push(number);
            }
            self.path.pop();
            count += 1;
        }
        // An empty row counts, as it may stand for missing numbers.
        if has_rows != Some(true) {
            let shown = &self.table.numbers[start..start + count.min(20)];
            let text = format!("{shown:?}");
            self.table.end_row(Place::Item(self.path.clone()), count, &text);
        }
        Ok(())
    }
}
