//! The constraint file: an AIR as data.

use serde::{Deserialize, Serialize};

use crate::check::{self, Degrees};
use crate::error::ConstraintError;
use crate::table::Table;

const VERSION: u64 = 1;

/// The primes that an AIR may be over, by their names in the file.
const PRIMES: [(&str, u32); 3] =
    [("koalabear", 0x7f00_0001), ("babybear", 0x7800_0001), ("gf2", 2)];

#[derive(Deserialize)]
struct Header {
    version: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct File<T> {
    version: u64,
    field: String,
    tables: T,
}

/// The checked constraints of one table or more. [`export`](crate::export) makes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraints {
    prime: (&'static str, u32),
    pub(crate) tables: Vec<Table>,
    degrees: Vec<Degrees>,
}

impl Constraints {
    /// The longest file that is read.
    pub const MAX_FILE_BYTES: usize = 64 << 20;

    pub(crate) fn new(prime: u32, tables: Vec<Table>) -> Result<Self, ConstraintError> {
        let known = PRIMES.into_iter().find(|&(_, known)| known == prime);
        let unknown = || {
            format!(
                "the prime {prime} is not supported; use KoalaBear or BabyBear, or Gf2 for bits"
            )
        };
        let known = known.ok_or_else(|| ConstraintError::Tables(unknown()))?;
        Ok(Self { prime: known, degrees: check::tables(&tables, prime)?, tables })
    }

    /// Reads a constraint file.
    pub fn decode(file: &[u8]) -> Result<Self, ConstraintError> {
        if file.len() > Self::MAX_FILE_BYTES {
            let fault = format!("it is larger than the limit of {} bytes", Self::MAX_FILE_BYTES);
            return Err(ConstraintError::Syntax(fault));
        }
        let not_text = |_| ConstraintError::Syntax("it is not UTF-8 text".to_owned());
        let json = str::from_utf8(file).map_err(not_text)?.trim_start_matches('\u{feff}');
        let syntax = |error: serde_json::Error| ConstraintError::Syntax(error.to_string());
        let Header { version } = serde_json::from_str(json).map_err(syntax)?;
        if version != VERSION {
            return Err(ConstraintError::Version(version));
        }
        let File { field, tables, .. } = serde_json::from_str(json).map_err(syntax)?;
        let known = PRIMES.iter().find(|(name, _)| name.eq_ignore_ascii_case(&field));
        let unknown = || {
            format!(
                "the field {field:.40?} is not supported; use koalabear or babybear, or gf2 for bits"
            )
        };
        Self::new(known.ok_or_else(|| ConstraintError::Tables(unknown()))?.1, tables)
    }

    /// The constraint file.
    pub fn encode(&self) -> Vec<u8> {
        let file = File { version: VERSION, field: self.prime.0.to_owned(), tables: &self.tables };
        let mut json = serde_json::to_vec(&file).expect("all keys are text");
        json.push(b'\n');
        json
    }

    /// The prime that the traces are over.
    pub fn prime(&self) -> u32 {
        self.prime.1
    }

    /// The name and the width of each table.
    pub fn widths(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.tables.iter().map(|table| (table.name.as_str(), table.width))
    }

    /// How many public values all tables have together.
    pub fn public_values(&self) -> usize {
        self.tables.iter().map(|table| table.public_values).sum()
    }

    /// The tables, in the order of their export.
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The degrees of each table.
    pub fn degrees(&self) -> &[Degrees] {
        &self.degrees
    }

    /// The place of a table's first public value among all.
    pub fn first_public_value(&self, table: usize) -> usize {
        self.tables[..table].iter().map(|table| table.public_values).sum()
    }
}
