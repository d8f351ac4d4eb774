//! A method's positional parameters.

use alloy_eips::BlockId;
use alloy_primitives::U64;
use jsonrpsee::types::params::ParamsSequence;
use serde::de::DeserializeOwned;

use crate::error::{ChainError, Result};

pub struct Params<'a> {
    /// None for an array that holds only white space, which jsonrpsee takes for an error.
    values: Option<ParamsSequence<'a>>,
    taken: usize,
}

impl<'a> Params<'a> {
    pub fn new(params: &'a jsonrpsee::types::Params) -> Result<Self> {
        let Some(items) = params.as_str().unwrap_or("[]").strip_prefix('[') else {
            return Err(ChainError::invalid("params must be an array"));
        };
        let values = (items.trim_start() != "]").then(|| params.sequence());
        Ok(Self { values, taken: 0 })
    }

    /// The next parameter, unless it is absent or null.
    pub fn optional<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        self.taken += 1;
        self.values.as_mut().map_or(Ok(None), ParamsSequence::optional_next).map_err(|error| {
            let cause = error.data().and_then(|data| serde_json::from_str(data.get()).ok());
            // The cause may quote the whole value.
            let cause: String = cause.unwrap_or_else(String::new).chars().take(300).collect();
            ChainError::invalid(format!("invalid parameter {}: {cause}", self.taken))
        })
    }

    pub fn required<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.optional()?
            .ok_or_else(|| ChainError::invalid(format!("missing parameter {}", self.taken)))
    }

    /// A hex quantity or a JSON number.
    pub fn number(&mut self) -> Result<u64> {
        Ok(self.required::<U64>()?.to())
    }

    pub fn optional_number(&mut self) -> Result<Option<u64>> {
        Ok(self.optional::<U64>()?.map(|number| number.to()))
    }

    /// A block's number, tag or hash; the latest block if absent.
    pub fn block(&mut self) -> Result<BlockId> {
        Ok(self.optional()?.unwrap_or_default())
    }
}
