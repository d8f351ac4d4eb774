//! go-ethereum's `genesis.json`.

use alloy_primitives::{Address, Bytes};

use crate::change::Change;
use crate::error::{ChainError, Result};
use crate::geth_json::{self, Object, Read, number, plain};
use crate::limits;

/// What go-ethereum takes a gas limit of zero to mean.
const GAS_FOR_ZERO: u64 = 4_712_388;

/// What we take from the file.
#[derive(Clone, Default)]
#[allow(missing_docs)]
pub struct Genesis {
    pub chain_id: Option<u64>,
    pub timestamp: Option<u64>,
    pub number: Option<u64>,
    pub gas_limit: Option<u64>,
    pub base_fee_per_gas: Option<u64>,
    pub(crate) coinbase: Option<Address>,
    pub(crate) extra_data: Bytes,
    pub(crate) accounts: Vec<Change>,
}

impl Genesis {
    /// Reads the file's text.
    pub fn from_json(json: &str) -> Result<Self> {
        Self::read(json).map_err(ChainError::invalid)
    }

    fn read(json: &str) -> Read<Self> {
        let file = Object::parse(json)?;
        let chain_id = file.get("config", |json| Object::parse(json)?.get("chainId", number))?;
        let gas_limit = file.get("gasLimit", number)?;
        let genesis = Self {
            chain_id: chain_id.flatten(),
            timestamp: file.get("timestamp", number)?,
            number: file.get("number", number)?,
            gas_limit: gas_limit.map(|gas| if gas == 0 { GAS_FOR_ZERO } else { gas }),
            base_fee_per_gas: file.get("baseFeePerGas", number)?,
            coinbase: file.get("coinbase", plain)?,
            extra_data: file.get("extraData", plain)?.unwrap_or_default(),
            accounts: file.require("alloc", geth_json::accounts)?,
        };
        if genesis.timestamp.max(genesis.number) > Some(limits::TIMESTAMP) {
            return Err(format!("its timestamp or number is over {}", limits::TIMESTAMP));
        }
        Ok(genesis)
    }
}

#[cfg(test)]
mod tests {
    use alloy_primitives::U256;

    use super::*;

    const ADDRESS: &str = "00000000000000000000000000000000000000aa";

    fn account(fields: &str) -> Read<Change> {
        let json = format!(r#"{{ "alloc": {{ "{ADDRESS}": {{ {fields} }} }} }}"#);
        Ok(Genesis::read(&json)?.accounts.remove(0))
    }

    #[test]
    fn storage_is_hex_with_or_without_its_prefix() {
        let long = (format!("{:064x}", 16), format!("{:064x}", 257));
        for (key, value) in [(&*long.0, &*long.1), ("10", "0101"), ("0x10", "0x101")] {
            let slots =
                account(&format!(r#""storage": {{ "{key}": "{value}" }}"#)).unwrap().storage;
            assert_eq!((slots[0].key, slots[0].value), (U256::from(16), U256::from(257)));
        }
    }

    #[test]
    fn a_number_is_decimal_unless_it_has_a_prefix() {
        for (json, balance) in [
            ("\"010\"", 10),
            ("\"0X10\"", 16),
            ("\"\"", 0),
            ("null", 0),
            ("100000000000000000000001", 10u128.pow(23) + 1),
        ] {
            let read = account(&format!(r#""Balance": {json}"#)).unwrap().balance;
            assert_eq!(read, U256::from(balance), "{json}");
        }
    }

    #[test]
    fn keys_are_read_in_any_letter_case() {
        let json = format!(
            r#"{{ "Config": {{ "chainid": 77 }}, "gaslimit": 0, "BASEFEEPERGAS": "9", "Number": 3,
                "TimeStamp": "0x10", "extradata": "0x01", "CoinBase": "0x{ADDRESS}",
                "Alloc": {{ "0x{ADDRESS}": {{ "Nonce": 2, "CODE": "0x00", "Storage": {{ "": "" }} }} }} }}"#
        );
        let read = Genesis::read(&json).unwrap();
        assert_eq!(
            [read.chain_id, read.gas_limit, read.base_fee_per_gas, read.number, read.timestamp],
            [77, 4_712_388, 9, 3, 16].map(Some)
        );
        let account = &read.accounts[0];
        assert_eq!((read.coinbase, &read.extra_data[..]), (Some(account.address), &[1][..]));
        assert_eq!((account.nonce, &account.code[..], account.storage.len()), (2, &[0][..], 1));
    }

    #[test]
    fn what_has_two_meanings_or_none_is_refused_by_name() {
        for (fields, fault) in [
            (r#""storage": { "01": "101" }"#, "storage: 01: \"101\" may be decimal or hex"),
            (r#""storage": { "01": 10 }"#, "storage: 01: invalid type: integer"),
            (r#""storage": { "0b_1": "01" }"#, "storage: 0b_1: \"0b_1\" is not hex"),
            (r#""storage": { "0x1": "01", "01": "02" }"#, "storage: `0x1` and `01` are one key"),
            (r#""nonce": 1, "Nonce": 2"#, "`nonce` and `Nonce` are one key"),
            (r#""nonce": "0x10000000000000000""#, "nonce: \"0x10000000000000000\" is too large"),
            (r#""balance": "0b11""#, "balance: \"0b11\" is no whole number"),
            (r#""balance": 1e18"#, "balance: 1e18 is no whole number"),
            (r#""balance": "-1""#, "balance: \"-1\" is no whole number"),
            (r#""wei": "1""#, "it has `wei`, and no `balance`"),
        ] {
            let message = account(fields).unwrap_err();
            assert!(message.starts_with(&format!("alloc: {ADDRESS}: {fault}")), "{message}");
        }
    }
}
