//! Carries JSON-RPC over HTTP and WebSocket, within the limits on memory.
//!
//! One thread serves all connections, and answers at once what cannot take long. Any other request
//! gets a thread, which streams its reply.

mod guard;
mod http;
mod jsonrpc;
mod response;
mod socket;

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use hyper::server::conn::http1::Builder;
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tower_http::validate_request::ValidateRequestHeaderLayer;

pub use self::guard::Guard;
use crate::limits;
use crate::rpc::Api;

const TOO_MANY: &[u8] = b"HTTP/1.1 429 Too Many Requests\r\ncontent-length: 0\r\n\r\n";

pub async fn serve(listener: TcpListener, api: Arc<Api>, guard: Guard) {
    let places = Arc::new(Semaphore::new(limits::CONNECTIONS as usize));
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                api.chain.warn(format!("cannot take a connection: {error}"));
                tokio::time::sleep(Duration::from_secs(1)).await;
                continue;
            }
        };
        let Ok(place) = places.clone().try_acquire_owned().map(Arc::new) else {
            let _ = stream.writable().await.and_then(|()| stream.try_write(TOO_MANY));
            continue;
        };
        let _ = stream.set_nodelay(true);
        let api = api.clone();
        let service = tower::ServiceBuilder::new()
            .layer(ValidateRequestHeaderLayer::custom(guard.clone()))
            .layer(guard.cors())
            .service_fn(move |request| {
                http::respond(request, api.clone(), place.clone()).map(Ok::<_, Infallible>)
            });
        tokio::spawn(async move {
            let (stream, service) = (TokioIo::new(stream), TowerToHyperService::new(service));
            // A client that goes away is no fault of the node.
            let _ = Builder::new().serve_connection(stream, service).with_upgrades().await;
        });
    }
}
