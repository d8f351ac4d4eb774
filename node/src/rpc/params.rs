//! A method's positional parameters.

use alloy_eips::BlockId;
use alloy_primitives::{U64, U256};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::error::{ChainError, Result};

#[derive(Clone, Copy)]
pub struct Params<'a> {
    pub(super) all: &'a [&'a RawValue],
    taken: usize,
}

/// A storage key: a quantity, or up to 32 bytes with their leading zeros.
pub struct Key(pub U256, pub KeyForm);

/// A proof gives a key back in the form that it had.
#[derive(PartialEq)]
pub enum KeyForm {
    Quantity,
    Word,
}

impl<'de> Deserialize<'de> for Key {
    fn deserialize<D: Deserializer<'de>>(key: D) -> Result<Self, D::Error> {
        let key = Box::<RawValue>::deserialize(key)?;
        if key.get().strip_prefix("\"0x").is_some_and(|digits| digits.len() > 65) {
            return Err(de::Error::custom("storage key too long: it has at most 32 bytes"));
        }
        let form = if key.get().len() == 68 { KeyForm::Word } else { KeyForm::Quantity };
        serde_json::from_str(key.get()).map(|key| Self(key, form)).map_err(de::Error::custom)
    }
}

impl<'a> Params<'a> {
    pub fn new(all: &'a [&'a RawValue]) -> Self {
        Self { all, taken: 0 }
    }

    /// The next parameter, unless it is absent or null.
    pub fn optional<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        self.taken += 1;
        let Some(text) = self.all.get(self.taken - 1) else { return Ok(None) };
        // The cause may quote the whole value.
        let fault = |cause: serde_json::Error| {
            format!("invalid parameter {}: {:.300}", self.taken, cause.to_string())
        };
        serde_json::from_str(text.get()).map_err(|cause| ChainError::invalid(fault(cause)))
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
