//! The constraint file: an AIR as data.
#![allow(missing_docs)]

use serde::{Deserialize, Serialize};
use thiserror::Error;

use super::check::{self, Degrees};
use crate::Field;
use crate::hash::keccak;

const VERSION: u64 = 1;

/// The primes that an AIR may be over, each with the field of its challenges.
const FIELDS: [(&str, &str); 2] = [("koalabear", "koalabear-ext5"), ("babybear", "babybear-ext5")];

/// Why an AIR cannot be exported, or a constraint file cannot be read.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum ConstraintError {
    /// The bytes are not the JSON object of a constraint file.
    #[error("not a constraint file: {0}")]
    Syntax(String),
    /// The file is of a version that this release does not know.
    #[error("constraint file version {0} is not supported; this release reads version 1")]
    Version(u64),
    /// The AIR is over another field, or its tables do not fit together.
    #[error("{0}")]
    Tables(String),
    /// One table is damaged, too large, or uses what is not supported.
    #[error("table {name:?}: {fault}")]
    Table {
        /// The table's name.
        name: String,
        /// What is wrong with it.
        fault: String,
    },
}

/// One value of an expression. A number names a column, a public value or an earlier node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    Constant(u32),
    Public(usize),
    Main(usize),
    MainNext(usize),
    Preprocessed(usize),
    PreprocessedNext(usize),
    Periodic(usize),
    FirstRow,
    LastRow,
    Transition,
    Neg(usize),
    Add(usize, usize),
    Sub(usize, usize),
    Mul(usize, usize),
}

impl Node {
    /// The nodes that it is made of.
    pub fn operands(self) -> impl Iterator<Item = usize> {
        let operands = match self {
            Self::Neg(a) => [Some(a), None],
            Self::Add(a, b) | Self::Sub(a, b) | Self::Mul(a, b) => [Some(a), Some(b)],
            _ => [None; 2],
        };
        operands.into_iter().flatten()
    }
}

/// A message that each row sends `count` times, or receives if that is negative.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Tuple {
    pub fields: Vec<usize>,
    pub count: usize,
    /// The AIR's own bound on `count`.
    pub weight: u32,
}

/// Tuples that must cancel: among themselves, or with all others on a named bus.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Lookup {
    pub bus: Option<String>,
    pub tuples: Vec<Tuple>,
}

/// One AIR.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Table {
    pub name: String,
    pub width: usize,
    pub public_values: usize,
    pub nodes: Vec<Node>,
    /// The nodes that must be zero in every row.
    pub constraints: Vec<usize>,
    pub lookups: Vec<Lookup>,
    /// One period of each column.
    pub periodic: Vec<Vec<u32>>,
    /// Each whole column.
    pub preprocessed: Vec<Vec<u32>>,
}

impl Table {
    /// The main columns, or the preprocessed ones, whose next row is read, in ascending order.
    pub fn next_columns(&self, preprocessed: bool) -> Vec<usize> {
        let column = |node: &Node| match (*node, preprocessed) {
            (Node::MainNext(column), false) | (Node::PreprocessedNext(column), true) => {
                Some(column)
            }
            _ => None,
        };
        let mut columns: Vec<_> = self.nodes.iter().filter_map(column).collect();
        columns.sort_unstable();
        columns.dedup();
        columns
    }

    /// Which nodes a constraint or a lookup depends on.
    pub(super) fn used(&self) -> Vec<bool> {
        let mut used = vec![false; self.nodes.len()];
        let looked_up = self.tuples().flat_map(|tuple| tuple.fields.iter().chain([&tuple.count]));
        self.constraints.iter().chain(looked_up).for_each(|&node| used[node] = true);
        for (index, node) in self.nodes.iter().enumerate().rev() {
            if used[index] {
                node.operands().for_each(|operand| used[operand] = true);
            }
        }
        used
    }

    /// Whether something that reads the next row is multiplied by the last row's selector.
    pub(super) fn wraps_around(&self) -> bool {
        // For each node: it reads the next row, and it has that selector as a factor.
        let mut facts: Vec<[bool; 2]> = Vec::with_capacity(self.nodes.len());
        for &node in &self.nodes {
            let any = |fact: usize| node.operands().any(|operand| facts[operand][fact]);
            let next = matches!(node, Node::MainNext(_) | Node::PreprocessedNext(_)) || any(0);
            facts.push([next, node == Node::LastRow || matches!(node, Node::Mul(..)) && any(1)]);
        }
        facts.contains(&[true; 2])
    }

    pub(super) fn tuples(&self) -> impl Iterator<Item = &Tuple> {
        self.lookups.iter().flat_map(|lookup| &lookup.tuples)
    }
}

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

/// The checked constraints of one table or more. [`export`](super::export) makes them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Constraints {
    field: Field,
    pub(super) tables: Vec<Table>,
    pub(super) degrees: Vec<Degrees>,
}

impl Constraints {
    /// The longest file that is read.
    pub const MAX_FILE_BYTES: usize = 64 << 20;

    pub(super) fn new(prime: u32, tables: Vec<Table>) -> Result<Self, ConstraintError> {
        let field = fields().map(|(_, field)| field).find(|field| field.prime() == prime);
        let unknown = || format!("the prime {prime} is not supported; use KoalaBear or BabyBear");
        let field = field.ok_or_else(|| ConstraintError::Tables(unknown()))?;
        Ok(Self { field, degrees: check::tables(&tables, prime)?, tables })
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
        let known = fields().find(|(name, _)| name.eq_ignore_ascii_case(&field));
        let unknown =
            || format!("the field {field:.40?} is not supported; use koalabear or babybear");
        Self::new(known.ok_or_else(|| ConstraintError::Tables(unknown()))?.1.prime(), tables)
    }

    /// The constraint file.
    pub fn encode(&self) -> Vec<u8> {
        let (name, _) =
            fields().find(|(_, field)| *field == self.field).expect("it came from them");
        let file = File { version: VERSION, field: name.to_owned(), tables: &self.tables };
        let mut json = serde_json::to_vec(&file).expect("all keys are text");
        json.push(b'\n');
        json
    }

    /// The Keccak-256 hash of [`Self::encode`], which every proof binds.
    pub fn digest(&self) -> [u8; 32] {
        keccak(&self.encode())
    }

    /// The field of the challenges. The trace is over its base field.
    pub fn field(&self) -> Field {
        self.field
    }

    /// The name and the width of each table.
    pub fn widths(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.tables.iter().map(|table| (table.name.as_str(), table.width))
    }

    /// How many public values all tables have together.
    pub fn public_values(&self) -> usize {
        self.tables.iter().map(|table| table.public_values).sum()
    }

    #[doc(hidden)]
    pub fn tables(&self) -> &[Table] {
        &self.tables
    }

    /// The place of a table's first public value among all.
    #[doc(hidden)]
    pub fn first_public_value(&self, table: usize) -> usize {
        self.tables[..table].iter().map(|table| table.public_values).sum()
    }
}

fn fields() -> impl Iterator<Item = (&'static str, Field)> {
    FIELDS.into_iter().filter_map(|(name, extension)| Some((name, Field::from_name(extension)?)))
}
