//! Keeps web pages away from the unlocked accounts.
//!
//! A browser names the page in `Origin`, also for a WebSocket, which CORS does not cover. A page
//! can make itself same-origin by pointing its DNS name at this machine, but that name then shows
//! in `Host`. An IP address in `Host` cannot come from such a trick.

use std::net::IpAddr;

use http::header::{CONTENT_TYPE, HOST, ORIGIN};
use http::uri::Authority;
use http::{HeaderValue, Method, Request, Response, StatusCode};
use tower_http::cors::{AllowOrigin, CorsLayer};
use tower_http::validate_request::ValidateRequest;

use super::response::{Body, plain};

/// The host names and origins that the user has allowed.
#[derive(Clone, Default)]
pub struct Guard {
    pub hosts: Vec<String>,
    pub origins: Vec<String>,
}

impl Guard {
    /// Only allowed origins get as far as this layer.
    pub(super) fn cors(&self) -> CorsLayer {
        CorsLayer::new()
            .allow_origin(AllowOrigin::mirror_request())
            .allow_methods([Method::POST])
            .allow_headers([CONTENT_TYPE])
    }

    fn allows_host(&self, authority: Option<Authority>) -> bool {
        authority.is_some_and(|authority| {
            let host = authority.host();
            host.eq_ignore_ascii_case("localhost")
                || ip_address(host).is_some()
                || lists(&self.hosts, host)
                || lists(&self.hosts, authority.as_str())
        })
    }

    fn allows_origin(&self, origin: &HeaderValue) -> bool {
        origin.to_str().is_ok_and(|origin| lists(&self.origins, origin))
    }
}

impl<B> ValidateRequest<B> for Guard {
    type ResponseBody = Body;

    fn validate(&mut self, request: &mut Request<B>) -> Result<(), Response<Body>> {
        let headers = request.headers();
        let host = headers.get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
        let refusal = if !self.allows_host(host) {
            "This Host is not allowed. Start the node with --allow-host NAME.\n"
        } else if !headers.get_all(ORIGIN).iter().all(|origin| self.allows_origin(origin)) {
            "This Origin is not allowed. Start the node with --allow-origin ORIGIN.\n"
        } else {
            return Ok(());
        };
        Err(plain(StatusCode::FORBIDDEN, refusal))
    }
}

fn lists(allowed: &[String], name: &str) -> bool {
    allowed
        .iter()
        .any(|entry| entry == "*" || entry.trim_end_matches('/').eq_ignore_ascii_case(name))
}

fn ip_address(host: &str) -> Option<IpAddr> {
    host.trim_start_matches('[').trim_end_matches(']').parse().ok()
}
