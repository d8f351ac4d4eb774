//! The transactions of a submission, tried one after the other before any is paid for.

use alloy_primitives::{Address, Bytes, TxKind, U64, U256, hex};
use anyhow::{anyhow, bail, ensure};
use extfield_measure::{Contract, grouped};
use extfield_rpc::ClientError;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::sender::{Sender, Transaction};

/// The most that a signed transaction of type 2 adds to its data.
const ENVELOPE_BYTES: usize = 160;
const INVALID_PARAMS: i64 = -32602;

pub struct Plan<'a> {
    sender: &'a Sender,
    /// For the names of its errors.
    verifier: &'a Contract,
    next_nonce: u64,
    /// The state overrides that stand for the deployments so far.
    overrides: Map<String, Value>,
    transactions: Vec<Transaction>,
}

impl<'a> Plan<'a> {
    pub fn new(sender: &'a Sender, verifier: &'a Contract) -> anyhow::Result<Self> {
        let next_nonce = sender.next_nonce()?;
        Ok(Self { sender, verifier, next_nonce, overrides: Map::new(), transactions: Vec::new() })
    }

    /// Adds a deployment, and gives the address that it will have.
    pub fn create(&mut self, initcode: &[u8]) -> anyhow::Result<Address> {
        let code: Bytes = self.simulate("eth_call", TxKind::Create, initcode).map_err(|error| {
            let reason = self.verifier.explain_refusal(&error);
            reason.map_or(error.into(), |reason| anyhow!("the constructor {reason}"))
        })?;
        let address = self.sender.address.create(self.next_nonce);
        let mut codes = vec![(address, code)];
        for child in (1..).map(|nonce| address.create(nonce)) {
            match self.code_after(initcode, child)? {
                code if code.is_empty() => break,
                code => codes.push((child, code)),
            }
        }
        self.push(TxKind::Create, initcode)?;
        for (address, code) in codes {
            self.overrides.insert(address.to_string(), json!({ "code": code }));
        }
        let nonce = json!({ "nonce": U64::from(self.next_nonce) });
        self.overrides.insert(self.sender.address.to_string(), nonce);
        Ok(address)
    }

    /// Adds the proof. Its receipt alone would also succeed for an empty account, or for a verifier
    /// that returns false.
    pub fn verify(&mut self, to: Address, data: &[u8]) -> anyhow::Result<()> {
        let is_planned = self.overrides.contains_key(&to.to_string());
        ensure!(is_planned || !self.sender.client.code(to)?.is_empty(), "{to} has no code");
        match self.simulate::<Bytes>("eth_call", to.into(), data) {
            Ok(output) if output[..] == U256::ONE.to_be_bytes::<32>() => self.push(to.into(), data),
            Ok(_) => bail!("the contract at {to} does not return true for the proof"),
            Err(error) => match self.verifier.explain_refusal(&error) {
                Some(reason) => {
                    bail!("the contract at {to} {reason}; is it this workload's verifier?")
                }
                None => Err(anyhow!(error).context("the proof's transaction would fail")),
            },
        }
    }

    /// The transactions, if the pool takes each and the sender can pay for all.
    pub fn check(self) -> anyhow::Result<Vec<Transaction>> {
        let Sender { client, address, .. } = self.sender;
        let longest = self.transactions.iter().map(|it| it.data.len() + ENVELOPE_BYTES).max();
        if let Some((bytes, limit)) = longest.zip(self.sender.pool_limit()) {
            ensure!(
                bytes <= limit,
                "a transaction has up to {} bytes, and a node's pool takes {}; if this node takes \
                 more, raise --pool-limit",
                grouped(bytes as u64),
                grouped(limit as u64)
            );
        }
        let gas: u64 = self.transactions.iter().filter_map(|it| it.gas).sum();
        // A node sets aside twice the price for the transaction that it runs.
        let reserve = self.transactions.iter().filter_map(|it| it.gas).max().unwrap_or(0);
        let price: U256 = client.request("eth_gasPrice", json!([]))?;
        let needed = price.saturating_mul(U256::from(gas + reserve));
        let balance: U256 = client.request("eth_getBalance", json!([address, "latest"]))?;
        ensure!(
            balance >= needed,
            "{address} has {balance} wei, and needs {needed} for {} gas at today's price",
            grouped(gas)
        );
        Ok(self.transactions)
    }

    /// The code that a deployment leaves at `child`, as a constructor may make contracts of its own.
    /// A probe stands at the sender's address, so that the addresses are the real ones.
    fn code_after(&self, initcode: &[u8], child: Address) -> Result<Bytes, ClientError> {
        const CREATE_FROM_CALLDATA: &str = "365f5f37365f5ff050";
        const RETURN_CODE_OF_TOP: &str = "803b805f5f843c5ff3";
        let probe = format!("0x{CREATE_FROM_CALLDATA}73{child:x}{RETURN_CODE_OF_TOP}");
        let (mut overrides, sender) = (self.overrides.clone(), self.sender.address);
        let account = json!({ "code": probe, "nonce": U64::from(self.next_nonce) });
        overrides.insert(sender.to_string(), account);
        let call =
            json!({ "from": Address::ZERO, "to": sender, "data": hex::encode_prefixed(initcode) });
        self.sender.client.request("eth_call", json!([call, "latest", overrides]))
    }

    fn push(&mut self, to: TxKind, data: &[u8]) -> anyhow::Result<()> {
        let gas = match self.simulate::<U64>("eth_estimateGas", to, data) {
            Ok(gas) => Some(gas.to()),
            // A node may take overrides for a call, but not for an estimate.
            Err(ClientError::Rpc { code: INVALID_PARAMS, .. }) if !self.overrides.is_empty() => {
                eprintln!(
                    "warning: the node cannot estimate a later transaction, so its gas is not checked"
                );
                None
            }
            Err(error) => return Err(anyhow!(error).context("a transaction would fail")),
        };
        let data = Bytes::copy_from_slice(data);
        self.transactions.push(Transaction { nonce: self.next_nonce, to, data, gas });
        self.next_nonce += 1;
        Ok(())
    }

    fn simulate<T: DeserializeOwned>(
        &self,
        method: &str,
        to: TxKind,
        data: &[u8],
    ) -> Result<T, ClientError> {
        let mut params = vec![self.sender.request(to, data), json!("latest")];
        params.extend((!self.overrides.is_empty()).then(|| json!(self.overrides)));
        self.sender.client.request(method, params.into())
    }
}
