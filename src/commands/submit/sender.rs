//! Who signs a transaction: the node for one of its accounts, or we with a keystore.

use std::path::PathBuf;

use alloy_consensus::{SignableTransaction, TxEip1559, TxEnvelope};
use alloy_eips::Encodable2718;
use alloy_primitives::{Address, Bytes, TxKind, U64, U128, hex};
use alloy_signer::SignerSync;
use alloy_signer_local::PrivateKeySigner;
use anyhow::Context;
use extfield_rpc::{Client, ClientError, Endpoint, Receipt};
use serde_json::{Value, json};

use crate::failure::Outcome;
use crate::input::Input;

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
}

pub struct Sender {
    pub client: Client,
    pub address: Address,
    key: Option<PrivateKeySigner>,
}

impl SenderArgs {
    pub fn connect(&self, input: &Input, node: &Endpoint) -> Outcome<Sender> {
        let key = self.keystore.as_ref().map(|path| input.key(path, self.password_file.as_deref()));
        let (key, client) = (key.transpose()?, Client::new(node.clone()));
        let address = match key.as_ref().map(PrivateKeySigner::address).or(self.from) {
            Some(address) => address,
            None => *(client.request::<Vec<Address>>("eth_accounts", json!([]))?.first())
                .context("the node has no unlocked account; sign with --keystore")?,
        };
        Ok(Sender { client, address, key })
    }
}

impl Sender {
    /// A request for `eth_call` or `eth_estimateGas`.
    pub fn request(&self, to: TxKind, data: &[u8]) -> Value {
        json!({ "from": self.address, "to": to, "data": hex::encode_prefixed(data) })
    }

    /// Sends with the node's estimate as the gas limit, and waits for the receipt.
    pub fn send(&self, to: TxKind, data: &[u8]) -> Result<Receipt, ClientError> {
        let (client, mut request) = (&self.client, self.request(to, data));
        let gas: U64 = client.request("eth_estimateGas", json!([request]))?;
        let Some(key) = &self.key else {
            request["gas"] = json!(gas);
            return client.transact(request);
        };
        let number = |method, params| client.request::<U128>(method, params);
        let tip = number("eth_maxPriorityFeePerGas", json!([]))?.to();
        let transaction = TxEip1559 {
            chain_id: number("eth_chainId", json!([]))?.saturating_to(),
            nonce: number("eth_getTransactionCount", json!([self.address, "pending"]))?
                .saturating_to(),
            gas_limit: gas.to(),
            // Twice today's price outlasts five full blocks.
            max_fee_per_gas: number("eth_gasPrice", json!([]))?
                .to::<u128>()
                .saturating_mul(2)
                .max(tip),
            max_priority_fee_per_gas: tip,
            to,
            input: Bytes::copy_from_slice(data),
            ..TxEip1559::default()
        };
        let signature =
            key.sign_hash_sync(&transaction.signature_hash()).expect("a valid key signs any hash");
        let signed = TxEnvelope::from(transaction.into_signed(signature)).encoded_2718();
        client.receipt(
            client.request("eth_sendRawTransaction", json!([hex::encode_prefixed(signed)]))?,
        )
    }
}
