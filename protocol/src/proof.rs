//! A statement with its proof, and the file that holds them.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use serde_json::Value;

use crate::error::{ProofFileError, Rejection};
use crate::keys::{Keys, Unique, hex, syntax};
use crate::version::ProofVersion;

/// What a proof claims. Each proof system has its own type for it.
pub trait Statement: Any + Debug + Send + Sync {
    /// Reads the keys of a proof file of this version, or gives `None` if they are another system's.
    fn read(version: ProofVersion, keys: &Keys) -> Result<Option<Self>, ProofFileError>
    where
        Self: Sized;

    /// Its keys in a proof file.
    fn keys(&self) -> Keys;

    /// Each part that a user may ask for by name.
    fn parts(&self) -> Keys {
        self.keys()
    }

    /// The commitment to the data that it is about, if it is about committed data.
    fn commitment(&self) -> Option<[u8; 32]> {
        None
    }

    /// The inputs and outputs of the computation that it is about, if it is about one.
    fn public_values(&self) -> Option<Vec<u32>> {
        None
    }
}

/// [`Statement::read`] of one system, for a table of systems. [`Proof::reader`] makes one.
pub type StatementReader =
    fn(ProofVersion, &Keys) -> Result<Option<Arc<dyn Statement>>, ProofFileError>;

/// A statement, and the prover's messages about it.
#[derive(Clone, Debug)]
pub struct Proof {
    statement: Arc<dyn Statement>,
    bytes: Vec<u8>,
}

impl PartialEq for Proof {
    fn eq(&self, other: &Self) -> bool {
        self.bytes == other.bytes && self.statement.keys() == other.statement.keys()
    }
}

impl Eq for Proof {}

impl Proof {
    /// Joins the two without checking them.
    pub fn new(statement: impl Statement, bytes: Vec<u8>) -> Self {
        Self { statement: Arc::new(statement), bytes }
    }

    /// The same statement with other messages.
    #[must_use]
    pub fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self { statement: self.statement.clone(), bytes }
    }

    /// The statement, of whichever system.
    pub fn statement(&self) -> &dyn Statement {
        &*self.statement
    }

    /// The statement, which must be of this system.
    pub fn statement_as<S: Statement>(&self) -> Result<&S, Rejection> {
        (self.statement() as &dyn Any).downcast_ref().ok_or(Rejection::System)
    }

    /// The prover's messages.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The format that the first byte names, if this release knows it.
    pub fn version(&self) -> Option<ProofVersion> {
        ProofVersion::from_number(*self.bytes.first()?)
    }

    /// The proof file: JSON with the version, the statement and the bytes.
    pub fn encode(&self) -> Vec<u8> {
        let version = self.version().unwrap_or(ProofVersion::V2).number();
        let mut file = Keys::from_iter([("version".to_owned(), version.into())]);
        file.extend(self.statement.keys());
        file.insert("proof".to_owned(), const_hex::encode_prefixed(&self.bytes).into());
        format!("{:#}\n", Value::Object(file)).into_bytes()
    }

    /// The reader of one system's statements.
    pub const fn reader<S: Statement>() -> StatementReader {
        |version, keys| Ok(S::read(version, keys)?.map(|statement| Arc::new(statement) as _))
    }

    /// Reads a proof file of one of these systems.
    pub fn read(
        file: &[u8],
        readers: impl IntoIterator<Item = StatementReader>,
    ) -> Result<Self, ProofFileError> {
        let json = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
        let Unique(mut keys) = serde_json::from_slice(json).map_err(syntax)?;
        let number = keys.shift_remove("version").as_ref().and_then(Value::as_u64);
        let number = number.ok_or_else(|| syntax("it has no number under `version`"))?;
        let version = u8::try_from(number).ok().and_then(ProofVersion::from_number);
        let version = version.ok_or(ProofFileError::Version(number))?;
        let bytes = hex("proof", keys.shift_remove("proof").as_ref())?;
        let statement = readers.into_iter().find_map(|read| read(version, &keys).transpose());
        let missing = || syntax("it has the statement of no proof system that this release knows");
        let proof = Self { statement: statement.ok_or_else(missing)??, bytes };
        // A reader who goes by the file's version must not be handed a weaker format.
        match proof.version().filter(|&inner| inner != version) {
            Some(inner) => {
                Err(syntax(format!("its version is {version}, and its proof is of format {inner}")))
            }
            None => Ok(proof),
        }
    }
}
