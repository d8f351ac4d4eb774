//! A small blocking JSON-RPC client, for any Ethereum node.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use alloy_primitives::{Address, B256, Bytes, U64};
use http::header::{LOCATION, RETRY_AFTER};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::endpoint::Endpoint;
use crate::error::ClientError;
use crate::retry::{Retries, is_busy};

const TIMEOUT: Duration = Duration::from_secs(120);
const REPLY_BYTES: u64 = 1 << 30;

/// A connection to a node over HTTP.
#[derive(Clone)]
pub struct Client {
    endpoint: Endpoint,
    agent: ureq::Agent,
    retries: Option<Retries>,
    /// Until the node has answered once, a failure to reach it more likely means a wrong URL.
    has_answered: Arc<AtomicBool>,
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
        Self { endpoint, agent: config.build().into(), retries: None, has_answered: Arc::default() }
    }

    /// Repeats a request after a failure that may pass, for about half a minute. No transaction is
    /// repeated that could then be mined twice.
    pub fn with_retries(self) -> Self {
        Self { retries: Some(Retries::USUAL), ..self }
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
        let mut pauses = self.retries.into_iter().flat_map(Retries::pauses);
        let request = encode(method, &params);
        loop {
            let reply = self.exchange(method, &request).and_then(|text| self.decode(method, &text));
            let error = match reply {
                Ok(result) => return Ok(result),
                Err(error) => error,
            };
            let is_unpinned = method == "eth_sendTransaction" && params[0]["nonce"].is_null();
            let is_safe =
                self.has_answered.load(Relaxed) && (!is_unpinned || error.is_rate_limit());
            match pauses.next().filter(|_| is_safe).and_then(|pause| error.passes_after(pause)) {
                Some(pause) => std::thread::sleep(pause),
                None => return Err(error),
            }
        }
    }

    /// Reads what [`Self::request_raw`] gave for `method`.
    pub fn decode<T: DeserializeOwned>(
        &self,
        method: &str,
        result: &RawValue,
    ) -> Result<T, ClientError> {
        // It would be read as zero, or as no code.
        if result.get() == r#""""# {
            return Err(self.malformed(method, &"the result is an empty string"));
        }
        serde_json::from_str(result.get()).map_err(|cause| self.malformed(method, &cause))
    }

    /// Calls any method once, and gives the JSON of its result.
    pub fn request_raw(&self, method: &str, params: &Value) -> Result<Box<RawValue>, ClientError> {
        self.exchange(method, &encode(method, params))
    }

    fn exchange(&self, method: &str, request: &str) -> Result<Box<RawValue>, ClientError> {
        let (head, body) = self.post(request)?;
        let seconds = head.headers.get(RETRY_AFTER).and_then(|it| it.to_str().ok()?.parse().ok());
        let refusal = || ClientError::Status {
            origin: self.endpoint.to_string(),
            method: method.to_owned(),
            status: head.status,
            retry_after: seconds.map(Duration::from_secs),
        };
        let response: Response = match serde_json::from_slice(&body) {
            // Some nodes send an error of their own, even a revert, with status 500.
            Ok(_) if is_busy(head.status) && head.status != 500 => return Err(refusal()),
            Ok(response) => response,
            Err(cause) if head.status.is_success() => return Err(self.malformed(method, &cause)),
            Err(_) => return Err(refusal()),
        };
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

    fn post(&self, request: &str) -> Result<(http::response::Parts, Vec<u8>), ClientError> {
        let Endpoint { url, headers, secrets, .. } = &self.endpoint;
        let unreachable = |cause: ureq::Error| ClientError::Transport {
            origin: self.endpoint.to_string(),
            cause: secrets.cut(&cause.to_string()),
        };
        let post = self.agent.post(url).content_type("application/json");
        let post = headers.iter().fold(post, |post, (name, value)| post.header(name, value));
        let mut response = post.send(request).map_err(unreachable)?;
        self.has_answered.store(true, Relaxed);
        let status = response.status();
        if let Some(place) = response.headers().get(LOCATION).filter(|_| status.is_redirection()) {
            let target = place.to_str().ok().and_then(|place| place.parse::<Endpoint>().ok());
            return Err(ClientError::Redirected {
                origin: self.endpoint.to_string(),
                target: target.map_or("another path".into(), |it| secrets.cut(&it.to_string())),
            });
        }
        let body = response.body_mut().with_config().limit(REPLY_BYTES).read_to_vec();
        Ok((response.into_parts().0, body.map_err(unreachable)?))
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
        self.receipt_within(hash, TIMEOUT)
    }

    /// The same, for at most this long.
    pub fn receipt_within(&self, hash: B256, wait: Duration) -> Result<Receipt, ClientError> {
        let start = Instant::now();
        loop {
            let receipt = match self.request("eth_getTransactionReceipt", json!([hash])) {
                // So answers a young go-ethereum for a transaction that it has not yet indexed.
                Err(ClientError::Rpc { message, .. }) if message.contains("indexing") => None,
                Err(error) if self.retries.is_some() && error.passes_after(wait).is_some() => None,
                receipt => receipt.map_err(|error| ClientError::Unconfirmed(hash, error.into()))?,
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
            if start.elapsed() >= wait {
                return Err(ClientError::NotMined(hash));
            }
            std::thread::sleep((start.elapsed() / 4).min(Duration::from_secs(1)));
        }
    }
}

fn encode(method: &str, params: &Value) -> String {
    format!(r#"{{"jsonrpc":"2.0","id":1,"method":{},"params":{params}}}"#, Value::from(method))
}

fn call(to: Option<Address>, data: &[u8]) -> Value {
    json!({ "to": to, "data": alloy_primitives::hex::encode_prefixed(data) })
}
