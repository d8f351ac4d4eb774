//! JSON-RPC. A method converts types and calls the chain.

mod blocks;
mod calls;
mod convert;
mod filters;
mod guard;
mod info;
mod params;
mod send;
mod subscriptions;
mod testing;

use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use jsonrpsee::RpcModule;
use jsonrpsee::server::{BatchRequestConfig, Server, ServerConfig, ServerHandle};
use jsonrpsee::types::ErrorObjectOwned;
use serde::Serialize;
use serde_json::value::RawValue;

use self::filters::Filters;
pub use self::guard::{Guard, is_loopback};
use self::params::Params;
use crate::chain::Chain;
use crate::error::{ChainError, Result};
use crate::limits;

/// What the methods share.
struct Api {
    chain: Arc<Chain>,
    filters: Filters,
    stand_ins: bool,
}

struct Methods(RpcModule<Api>);

/// Must be called inside a tokio runtime, on which the server then runs.
pub fn serve(
    listener: TcpListener,
    chain: Arc<Chain>,
    guard: Guard,
    stand_ins: bool,
) -> io::Result<ServerHandle> {
    let mut methods =
        Methods(RpcModule::new(Api { chain, filters: Filters::default(), stand_ins }));
    blocks::register(&mut methods);
    calls::register(&mut methods);
    filters::register(&mut methods);
    info::register(&mut methods);
    send::register(&mut methods);
    subscriptions::register(&mut methods);
    testing::register(&mut methods);

    let config = ServerConfig::builder()
        .max_request_body_size(limits::REQUEST_BYTES)
        .max_response_body_size(limits::RESPONSE_BYTES)
        .max_connections(limits::CONNECTIONS)
        .set_batch_request_config(BatchRequestConfig::Limit(limits::BATCH_LENGTH))
        .set_id_provider(subscriptions::HexIds::default())
        .build();
    let cors = guard.cors();
    let middleware = tower::ServiceBuilder::new()
        .layer(tower_http::validate_request::ValidateRequestHeaderLayer::custom(guard))
        .layer(cors);
    listener.set_nonblocking(true)?;
    let server = Server::builder().set_config(config).set_http_middleware(middleware);
    Ok(server.build_from_tcp(listener)?.start(methods.0))
}

type Answer = Result<Box<RawValue>, ErrorObjectOwned>;
type Method = dyn Fn(&Api, Params) -> Answer + Send + Sync;

impl Methods {
    /// Adds a method that may compute or wait, and so gets a thread to itself.
    fn add<T: Serialize + 'static>(
        &mut self,
        name: &'static str,
        method: fn(&Api, Params) -> Result<T>,
    ) {
        self.add_erased(name, Arc::new(move |api, params| answer(method(api, params))));
    }

    /// Not generic, so that the server's code is compiled once and not for each method.
    fn add_erased(&mut self, name: &'static str, method: Arc<Method>) {
        self.0
            .register_blocking_method(name, move |params, api, _| {
                method(&api, Params::new(&params)?)
            })
            .expect("method names are distinct");
    }

    /// Adds a method that answers at once, on the connection's own task.
    fn add_quick<T: Serialize + 'static>(
        &mut self,
        name: &'static str,
        method: fn(&Api, Params) -> Result<T>,
    ) {
        self.0
            .register_method(name, move |params, api, _| answer(method(api, Params::new(&params)?)))
            .expect("method names are distinct");
    }
}

fn answer(result: Result<impl Serialize>) -> Answer {
    Ok(serde_json::value::to_raw_value(&result?).map_err(ChainError::execution)?)
}

/// The one mapping to error codes, so that an error has the same shape from every method.
impl From<ChainError> for ErrorObjectOwned {
    fn from(error: ChainError) -> Self {
        let code = match &error {
            ChainError::Reverted(output) => return Self::owned(3, error.to_string(), Some(output)),
            ChainError::Halted(_) | ChainError::GasTooLow { .. } | ChainError::NotFound(_) => {
                -32000
            }
            ChainError::Rejected(_) => -32003,
            ChainError::Limit { .. } => -32005,
            ChainError::InvalidArgument(_)
            | ChainError::UnknownAccount(_)
            | ChainError::UnknownBlock(_) => -32602,
            ChainError::Execution(_) | ChainError::Store(_) => -32603,
        };
        Self::owned(code, error.to_string(), None::<()>)
    }
}
