//! A small blocking JSON-RPC client, for any Ethereum node.

use std::fmt;
use std::time::{Duration, Instant};

use alloy_primitives::{Address, B256, Bytes, U64};
use http::StatusCode;
use http::header::LOCATION;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::endpoint::Endpoint;

const TIMEOUT: Duration = Duration::from_secs(120);
const REPLY_BYTES: u64 = 1 << 30;

/// A connection to a node over HTTP.
#[derive(Clone)]
pub struct Client {
    endpoint: Endpoint,
    agent: ureq::Agent,
}

/// The agent's own would list its open connections, with their user names and passwords.
impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Client").field(&self.endpoint).finish()
    }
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

/// Why a request gave no result. It holds nothing of the URL but its origin.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum ClientError {
    #[error("cannot reach a node at {origin}: {cause}")]
    Transport { origin: String, cause: String },
    #[error("{origin} gave no JSON-RPC answer to {method}: {cause}")]
    Malformed { origin: String, method: String, cause: String },
    /// No redirect is followed, since the headers and the request are for one node alone.
    #[error("{origin} redirects to {target}; if you trust that, give its URL instead")]
    Redirected { origin: String, target: String },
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
    pub fn new(endpoint: Endpoint) -> Self {
        Self::with_timeout(endpoint, TIMEOUT)
    }

    /// The timeout holds for each phase of a request.
    pub fn with_timeout(endpoint: Endpoint, timeout: Duration) -> Self {
        // With one timeout over all phases, ureq would start a resolver thread for each request.
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .max_redirects(0)
            .timeout_connect(Some(timeout))
            .timeout_send_request(Some(timeout))
            .timeout_send_body(Some(timeout))
            .timeout_recv_response(Some(timeout))
            .timeout_recv_body(Some(timeout));
        // A proxy named in the environment could not reach this machine's loopback.
        if endpoint.is_loopback() {
            config = config.proxy(None);
        }
        Self { endpoint, agent: config.build().into() }
    }

    /// Where the node is.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// Calls any method.
    pub fn request<T: DeserializeOwned>(
        &self,
        method: &str,
        params: Value,
    ) -> Result<T, ClientError> {
        self.decode(method, &self.request_raw(method, params)?)
    }

    /// Reads what [`Self::request_raw`] gave for `method`.
    pub fn decode<T: DeserializeOwned>(
        &self,
        method: &str,
        result: &RawValue,
    ) -> Result<T, ClientError> {
        serde_json::from_str(result.get()).map_err(|cause| self.malformed(method, &cause))
    }

    /// Calls any method, and gives the JSON of its result.
    pub fn request_raw(&self, method: &str, params: Value) -> Result<Box<RawValue>, ClientError> {
        let mut request = json!({ "jsonrpc": "2.0", "id": 1, "method": method });
        request["params"] = params;
        let (status, body) = self.post(request.to_string())?;
        let response: Response = serde_json::from_slice(&body).map_err(|cause| {
            if status.is_success() {
                self.malformed(method, &cause)
            } else {
                self.malformed(method, &format_args!("HTTP {status}"))
            }
        })?;
        let secrets = &self.endpoint.secrets;
        if let Some(Fault { code, message, mut data }) = response.error {
            data.iter_mut().for_each(|data| secrets.cut_data(data));
            return Err(ClientError::Rpc { code, message: secrets.cut(&message), data });
        }
        let result = response.result.unwrap_or(RawValue::NULL);
        Ok(match secrets.cut_result(result.get()) {
            Some(cut) => serde_json::value::to_raw_value(&cut).expect("a value is JSON"),
            None => result.to_owned(),
        })
    }

    fn post(&self, request: String) -> Result<(StatusCode, Vec<u8>), ClientError> {
        let Endpoint { url, headers, secrets, .. } = &self.endpoint;
        let unreachable = |cause: ureq::Error| ClientError::Transport {
            origin: self.endpoint.to_string(),
            cause: secrets.cut(&cause.to_string()),
        };
        let post = self.agent.post(url).content_type("application/json");
        let post = headers.iter().fold(post, |post, (name, value)| post.header(name, value));
        let mut response = post.send(request).map_err(unreachable)?;
        let status = response.status();
        if let Some(place) = response.headers().get(LOCATION).filter(|_| status.is_redirection()) {
            let target = place.to_str().ok().and_then(|place| place.parse::<Endpoint>().ok());
            return Err(ClientError::Redirected {
                origin: self.endpoint.to_string(),
                target: target.map_or("another path".into(), |it| secrets.cut(&it.to_string())),
            });
        }
        let body = response.body_mut().with_config().limit(REPLY_BYTES).read_to_vec();
        Ok((status, body.map_err(unreachable)?))
    }

    fn malformed(&self, method: &str, cause: &dyn fmt::Display) -> ClientError {
        ClientError::Malformed {
            origin: self.endpoint.to_string(),
            method: method.to_owned(),
            cause: self.endpoint.secrets.cut(&cause.to_string()),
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
    pub fn transact(&self, request: Value) -> Result<Receipt, ClientError> {
        self.receipt(self.request("eth_sendTransaction", json!([request]))?)
    }

    /// Waits for a transaction to be mined.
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
