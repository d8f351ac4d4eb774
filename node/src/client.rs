//! A small blocking JSON-RPC client, for this node or any other with an unlocked account.

use std::time::{Duration, Instant};

use alloy_primitives::{Address, B256, Bytes, U64};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::limits;

const TIMEOUT: Duration = Duration::from_secs(120);

/// A connection to a node over HTTP.
#[derive(Clone, Debug)]
pub struct Client {
    url: String,
    agent: ureq::Agent,
    headers: Vec<(String, String)>,
}

/// The outcome of a mined transaction.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Receipt {
    /// The transaction's hash.
    pub hash: B256,
    /// Whether it neither reverted nor halted.
    pub success: bool,
    /// The gas paid for.
    pub gas_used: u64,
    /// The block that holds it.
    pub block_number: u64,
    /// The address of the contract, for a deployment.
    pub contract_address: Option<Address>,
}

/// Why a request gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ClientError {
    #[error("cannot reach a node at {url}: {cause}")]
    Transport { url: String, cause: String },
    #[error("{url} gave no JSON-RPC answer to {method}: {cause}")]
    Malformed { url: String, method: String, cause: String },
    /// The node's own error. For a revert, `data` holds the output.
    #[error("{message} (JSON-RPC error {code})")]
    Rpc { code: i64, message: String, data: Option<Value> },
    #[error("the node has no unlocked account to send from")]
    NoAccount,
    #[error("the deployment in transaction {0} failed")]
    Deployment(B256),
    #[error("transaction {0} was not mined in time; is the node mining?")]
    NotMined(B256),
}

#[derive(Deserialize)]
struct Response<'a> {
    #[serde(rename = "jsonrpc")]
    _version: &'a str,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<Fault>,
}

#[derive(Deserialize)]
struct Fault {
    code: i64,
    message: String,
    data: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireReceipt {
    status: U64,
    gas_used: U64,
    block_number: U64,
    contract_address: Option<Address>,
}

impl Client {
    /// Connects at the first request.
    pub fn new(url: impl Into<String>) -> Self {
        Self::with(url.into(), TIMEOUT, Vec::new())
    }

    /// The timeout holds for each phase of a request.
    pub(crate) fn with(url: String, timeout: Duration, headers: Vec<(String, String)>) -> Self {
        // ring builds in a fraction of the time that ureq's own choice takes.
        let ring = rustls::crypto::ring::default_provider().into();
        let tls = ureq::tls::TlsConfig::builder().unversioned_rustls_crypto_provider(ring);
        // With one timeout over all phases, ureq would start a resolver thread for each request.
        let mut config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .http_status_as_error(false)
            .timeout_connect(Some(timeout))
            .timeout_send_request(Some(timeout))
            .timeout_send_body(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_recv_body(Some(timeout));
        // A proxy named in the environment could not reach this machine's loopback.
        if url
            .parse::<http::Uri>()
            .is_ok_and(|url| url.host().is_some_and(crate::server::is_loopback))
        {
            config = config.proxy(None);
        }
        Self { url, agent: config.build().into(), headers }
    }

    /// The node's address.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Calls any method.
    pub fn request<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<T, ClientError> {
        let mut request = json!({ "jsonrpc": "2.0", "id": 1, "method": method });
        request["params"] = params;
        let unreachable = |cause: ureq::Error| ClientError::Transport {
            url: self.url.clone(),
            cause: cause.to_string(),
        };
        let post = self.agent.post(&self.url).content_type("application/json");
        let post = self.headers.iter().fold(post, |post, (name, value)| post.header(name, value));
        let mut response = post.send(request.to_string()).map_err(unreachable)?;
        let status = response.status();
        let body = response.body_mut().with_config().limit(limits::RESPONSE_BYTES.into());
        let body = body.read_to_vec().map_err(unreachable)?;

        let malformed = |cause: serde_json::Error| ClientError::Malformed {
            url: self.url.clone(),
            method: method.to_owned(),
            cause: if status.is_success() { cause.to_string() } else { format!("HTTP {status}") },
        };
        let response: Response = serde_json::from_slice(&body).map_err(malformed)?;
        match response.error {
            Some(Fault { code, message, data }) => Err(ClientError::Rpc { code, message, data }),
            None => serde_json::from_str(response.result.map_or("null", RawValue::get))
                .map_err(malformed),
        }
    }

    /// What `to` returns for `data` at the latest block.
    pub fn call(&self, to: Address, data: &[u8]) -> Result<Bytes, ClientError> {
        self.request("eth_call", json!([call(Some(to), data), "latest"]))
    }

    /// The gas limit that a transaction needs.
    pub fn estimate_gas(&self, to: Address, data: &[u8]) -> Result<u64, ClientError> {
        Ok(self.request::<U64>("eth_estimateGas", json!([call(Some(to), data)]))?.to())
    }

    /// The runtime code at an address.
    pub fn code(&self, address: Address) -> Result<Bytes, ClientError> {
        self.request("eth_getCode", json!([address, "latest"]))
    }

    /// Deploys a contract from the node's first account.
    pub fn deploy(&self, initcode: &[u8]) -> Result<(Address, Receipt), ClientError> {
        let mut request = self.sent_from_first_account(None, initcode)?;
        // Unlike a receipt, a failed estimate says what is wrong.
        request["gas"] = self.request("eth_estimateGas", json!([request]))?;
        let receipt = self.transact(request)?;
        match receipt.contract_address {
            Some(address) if receipt.success => Ok((address, receipt)),
            _ => Err(ClientError::Deployment(receipt.hash)),
        }
    }

    /// Sends from the node's first account, with a gas limit that the node chooses. A transaction
    /// that reverts is no error: see [`Receipt::success`].
    pub fn send(&self, to: Address, data: &[u8]) -> Result<Receipt, ClientError> {
        self.transact(self.sent_from_first_account(Some(to), data)?)
    }

    /// Like [`Self::send`], with a gas limit.
    pub fn send_with_gas(
        &self,
        to: Address,
        data: &[u8],
        gas: u64,
    ) -> Result<Receipt, ClientError> {
        let mut request = self.sent_from_first_account(Some(to), data)?;
        request["gas"] = json!(U64::from(gas));
        self.transact(request)
    }

    fn sent_from_first_account(
        &self,
        to: Option<Address>,
        data: &[u8],
    ) -> Result<Value, ClientError> {
        let accounts: Vec<Address> = self.request("eth_accounts", json!([]))?;
        let mut request = call(to, data);
        request["from"] = json!(accounts.first().ok_or(ClientError::NoAccount)?);
        Ok(request)
    }

    /// Has the node sign and send a transaction.
    #[doc(hidden)]
    pub fn transact(&self, request: Value) -> Result<Receipt, ClientError> {
        self.receipt(self.request("eth_sendTransaction", json!([request]))?)
    }

    /// Waits for a transaction to be mined.
    #[doc(hidden)]
    pub fn receipt(&self, hash: B256) -> Result<Receipt, ClientError> {
        let start = Instant::now();
        while start.elapsed() < TIMEOUT {
            let receipt = match self.request("eth_getTransactionReceipt", json!([hash])) {
                // So answers a young go-ethereum for a transaction that it has not yet indexed.
                Err(ClientError::Rpc { message, .. }) if message.contains("indexing") => None,
                receipt => receipt?,
            };
            if let Some::<WireReceipt>(receipt) = receipt {
                return Ok(Receipt {
                    hash,
                    success: !receipt.status.is_zero(),
                    gas_used: receipt.gas_used.to(),
                    block_number: receipt.block_number.to(),
                    contract_address: receipt.contract_address,
                });
            }
            std::thread::sleep((start.elapsed() / 4).min(Duration::from_secs(1)));
        }
        Err(ClientError::NotMined(hash))
    }
}

fn call(to: Option<Address>, data: &[u8]) -> Value {
    json!({ "to": to, "data": alloy_primitives::hex::encode_prefixed(data) })
}
