//! A method's positional parameters.

use alloy_eips::BlockId;
use alloy_primitives::U64;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::error::{ChainError, Result};

pub struct Params<'a> {
    values: Vec<&'a RawValue>,
    taken: usize,
}

impl<'a> Params<'a> {
    pub fn new(params: &'a jsonrpsee::types::Params) -> Result<Self> {
        let values: Option<_> = serde_json::from_str(params.as_str().unwrap_or("null"))
            .map_err(|_| ChainError::invalid("params must be an array"))?;
        Ok(Self { values: values.unwrap_or_default(), taken: 0 })
    }

    /// The next parameter, unless it is absent or null.
    pub fn optional<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        let value = self.values.get(self.taken).map_or("null", |value| value.get());
        self.taken += 1;
        serde_json::from_str(value).map_err(|error| {
            // The cause may quote the whole value.
            let cause: String = error.to_string().chars().take(300).collect();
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
