//! The workload file: what to prove, and with which parameters.

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::{WorkloadError, circle, whir};

const VERSION: i64 = 1;
const MAX_FILE_BYTES: usize = 1 << 16;
const MAX_NAME_BYTES: usize = 64;

/// A named proof system with checked parameters.
#[derive(Clone, Debug, PartialEq)]
pub struct Workload {
    name: String,
    description: String,
    pub(crate) protocol: Protocol,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Protocol {
    Whir(whir::Schedule),
    Circle(circle::Stark),
}

/// Bits of security, in the three senses that a proof system has them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Security {
    /// The level that each error term is set to reach.
    pub per_term: f64,
    /// The level of the sum of all error terms.
    pub overall: f64,
    /// The birthday bound of the Merkle digests.
    pub collision: f64,
}

/// The keys that every protocol's file has.
#[derive(Deserialize, Serialize)]
struct Header {
    version: i64,
    name: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    description: String,
    protocol: String,
    #[serde(flatten)]
    parameters: Table,
}

impl Workload {
    /// A WHIR opening with the given schedule.
    pub fn from_schedule(name: &str, schedule: whir::Schedule) -> Result<Self, WorkloadError> {
        Self::new(name, Protocol::Whir(schedule))
    }

    /// A Circle STARK with the given parameters.
    pub fn from_stark(name: &str, stark: circle::Stark) -> Result<Self, WorkloadError> {
        Self::new(name, Protocol::Circle(stark))
    }

    fn new(name: &str, protocol: Protocol) -> Result<Self, WorkloadError> {
        // A name becomes part of paths and of generated source.
        let plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        let starts_well = name.starts_with(|c: char| c.is_ascii_alphanumeric());
        if !starts_well || name.len() > MAX_NAME_BYTES || !name.chars().all(plain) {
            let fault = format!(
                "must be up to {MAX_NAME_BYTES} ASCII letters, digits, `-`, `_` and `.`, \
                 starting with a letter or a digit"
            );
            return Err(WorkloadError::setting("name", fault));
        }
        Ok(Self { name: name.to_owned(), description: String::new(), protocol })
    }

    /// The same workload with another description.
    #[must_use]
    pub fn with_description(self, description: &str) -> Self {
        Self { description: description.to_owned(), ..self }
    }

    /// Reads a workload file and derives its schedule.
    pub fn from_toml(text: &str) -> Result<Self, WorkloadError> {
        if text.len() > MAX_FILE_BYTES {
            let fault = format!("a workload file has at most {MAX_FILE_BYTES} bytes");
            return Err(WorkloadError::Syntax(fault));
        }
        let table: Table = toml::from_str(text).map_err(syntax)?;
        // Another version may have other keys, so its number is the useful complaint.
        if let Some(version) = table.get("version").and_then(Value::as_integer)
            && version != VERSION
        {
            return Err(WorkloadError::Version(version));
        }
        let header: Header = table.try_into().map_err(syntax)?;
        let protocol = match header.protocol.to_ascii_lowercase().as_str() {
            "whir" => {
                let parameters = header.parameters.try_into().map_err(syntax)?;
                Protocol::Whir(whir::Schedule::new(parameters)?)
            }
            "circle-stark" => {
                let parameters = header.parameters.try_into().map_err(syntax)?;
                Protocol::Circle(circle::Stark::new(parameters)?)
            }
            other => {
                let fault = format!("is {other:?}; the choices are \"whir\" and \"circle-stark\"");
                return Err(WorkloadError::setting("protocol", fault));
            }
        };
        Ok(Self::new(&header.name, protocol)?.with_description(&header.description))
    }

    /// The workload file. Equal workloads give equal text.
    pub fn to_toml(&self) -> String {
        let (protocol, parameters) = match &self.protocol {
            Protocol::Whir(schedule) => ("whir", toml::to_string(schedule.parameters())),
            Protocol::Circle(stark) => ("circle-stark", toml::to_string(stark.parameters())),
        };
        let header = toml::to_string(&Header {
            version: VERSION,
            name: self.name.clone(),
            description: self.description.clone(),
            protocol: protocol.to_owned(),
            parameters: Table::new(),
        });
        [header, parameters].map(|text| text.expect("flat settings always serialise")).join("\n")
    }

    /// The name, which is safe in a path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Free text from the file, possibly empty.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// The schedule, if the protocol is WHIR.
    pub fn whir(&self) -> Option<&whir::Schedule> {
        match &self.protocol {
            Protocol::Whir(schedule) => Some(schedule),
            Protocol::Circle(_) => None,
        }
    }

    /// The parameters, if the protocol is the Circle STARK.
    pub fn circle(&self) -> Option<&circle::Stark> {
        match &self.protocol {
            Protocol::Circle(stark) => Some(stark),
            Protocol::Whir(_) => None,
        }
    }

    /// The three security numbers. Those of the Circle STARK are conjectured.
    pub fn security(&self) -> Security {
        match &self.protocol {
            Protocol::Whir(schedule) => schedule.security(),
            Protocol::Circle(stark) => stark.security(),
        }
    }
}

fn syntax(error: toml::de::Error) -> WorkloadError {
    WorkloadError::Syntax(error.to_string().trim_end().replace("\nin `", " in `"))
}
