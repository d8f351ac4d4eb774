//! Who signs a transaction: the node for one of its accounts, or we with a keystore.

use std::path::PathBuf;
use std::time::Duration;

use alloy_consensus::{SignableTransaction, TxEip1559, TxEnvelope};
use alloy_eips::Encodable2718;
use alloy_primitives::{Address, B256, Bytes, TxKind, U64, U128, hex};
use alloy_signer::SignerSync;
use alloy_signer_local::PrivateKeySigner;
use anyhow::Context;
use extfield_rpc::{Client, ClientError, Endpoint, Receipt, is_dev_node};
use serde_json::{Value, json};

use crate::failure::Outcome;
use crate::input::Input;

/// The longest transaction that go-ethereum's pool takes.
const POOL_LIMIT: usize = 128 << 10;

#[derive(clap::Args)]
pub struct SenderArgs {
    /// An account that the node signs for [default: its first]
    #[arg(long, value_name = "ADDRESS", conflicts_with = "keystore")]
    from: Option<Address>,
    /// Sign with this keystore file, as geth and `cast wallet` write it
    #[arg(long, value_name = "FILE")]
    keystore: Option<PathBuf>,
    /// A file with the keystore's password [default: ask]
    #[arg(long, value_name = "FILE", requires = "keystore")]
    password_file: Option<PathBuf>,
    /// The longest wait for each transaction to be mined
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    wait: u32,
    /// The longest transaction that the node takes [default: 131072, or any on a dev node]
    #[arg(long, value_name = "BYTES")]
    pool_limit: Option<usize>,
}

pub struct Sender {
    pub client: Client,
    pub address: Address,
    key: Option<PrivateKeySigner>,
    wait: Duration,
    pool_limit: Option<usize>,
}

/// With its nonce fixed, it cannot be mined twice, however often it is sent.
pub struct Transaction {
    pub nonce: u64,
    pub to: TxKind,
    pub data: Bytes,
    /// Unless the node can estimate it only once the earlier ones are mined.
    pub gas: Option<u64>,
}

impl SenderArgs {
    pub fn connect(&self, input: &Input, node: &Endpoint) -> Outcome<Sender> {
        let key = self.keystore.as_ref().map(|path| input.key(path, self.password_file.as_deref()));
        let (key, client) = (key.transpose()?, Client::new(node.clone()).with_retries());
        let address = match key.as_ref().map(PrivateKeySigner::address).or(self.from) {
            Some(address) => address,
            None => *(client.request::<Vec<Address>>("eth_accounts", json!([]))?.first())
                .context("the node has no unlocked account; sign with --keystore")?,
        };
        let wait = Duration::from_secs(self.wait.into());
        Ok(Sender { client, address, key, wait, pool_limit: self.pool_limit })
    }
}

impl Sender {
    /// A request for `eth_call` or `eth_estimateGas`.
    pub fn request(&self, to: TxKind, data: &[u8]) -> Value {
        json!({ "from": self.address, "to": to, "data": hex::encode_prefixed(data) })
    }

    pub fn next_nonce(&self) -> Result<u64, ClientError> {
        let params = json!([self.address, "pending"]);
        Ok(self.client.request::<U64>("eth_getTransactionCount", params)?.to())
    }

    /// The most bytes that a transaction may have, if there is a limit.
    pub fn pool_limit(&self) -> Option<usize> {
        self.pool_limit.or_else(|| {
            let version = self.client.request::<String>("web3_clientVersion", json!([]));
            (!version.is_ok_and(|version| is_dev_node(&version))).then_some(POOL_LIMIT)
        })
    }

    /// Prints the hash as soon as there is one, and waits for the receipt.
    pub fn send(&self, what: &str, transaction: &Transaction) -> anyhow::Result<Receipt> {
        let hash = self.broadcast(transaction).with_context(|| {
            let (nonce, from) = (transaction.nonce, self.address);
            format!("the node did not confirm that it took {what}, with nonce {nonce} of {from}")
        })?;
        eprintln!("sent {what} in {hash}; waiting for its receipt");
        Ok(self.client.receipt_within(hash, self.wait)?)
    }

    fn broadcast(&self, transaction: &Transaction) -> anyhow::Result<B256> {
        let &Transaction { nonce, to, ref data, gas } = transaction;
        let (client, mut request) = (&self.client, self.request(to, data));
        // A node that lags estimates too little now, and one that ignores overrides did so before.
        let gas = match (client.request::<U64>("eth_estimateGas", json!([request])), gas) {
            (Ok(now), planned) => now.max(U64::from(planned.unwrap_or(0))),
            (Err(error), planned) => U64::from(planned.ok_or(error)?),
        };
        let Some(key) = &self.key else {
            (request["gas"], request["nonce"]) = (json!(gas), json!(U64::from(nonce)));
            return Ok(client.request("eth_sendTransaction", json!([request]))?);
        };
        let number = |method, params| client.request::<U128>(method, params);
        let tip = number("eth_maxPriorityFeePerGas", json!([]))?.to();
        let transaction = TxEip1559 {
            chain_id: number("eth_chainId", json!([]))?.saturating_to(),
            nonce,
            gas_limit: gas.to(),
            // Twice today's price outlasts five full blocks.
            max_fee_per_gas: number("eth_gasPrice", json!([]))?
                .to::<u128>()
                .saturating_mul(2)
                .max(tip),
            max_priority_fee_per_gas: tip,
            to,
            input: data.clone(),
            ..TxEip1559::default()
        };
        let signature =
            key.sign_hash_sync(&transaction.signature_hash()).expect("a valid key signs any hash");
        let signed = TxEnvelope::from(transaction.into_signed(signature));
        let (hash, raw) = (*signed.tx_hash(), hex::encode_prefixed(signed.encoded_2718()));
        let Err(error) = client.request::<B256>("eth_sendRawTransaction", json!([raw])) else {
            return Ok(hash);
        };
        // After a lost reply, the node refuses the repeat because it has the first.
        let find = || client.request::<Value>("eth_getTransactionByHash", json!([hash]));
        if error.to_string().contains("already known") || find().is_ok_and(|it| !it.is_null()) {
            return Ok(hash);
        }
        Err(error).with_context(|| format!("transaction {hash}"))
    }
}
