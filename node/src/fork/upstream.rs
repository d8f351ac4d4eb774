//! The node that a fork reads from. Its URL may hold a key, which must reach no message or file.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use http::Uri;
use parking_lot::RwLock;
use serde::de::DeserializeOwned;
use serde_json::Value;
use serde_json::value::RawValue;

use super::cache::Cache;
use crate::error::{ChainError, Result};
use crate::state::StateError;
use crate::{Client, ClientError, Notice, Notices};

const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A shorter part of a URL, such as `v2`, is no key.
const LEAST_SECRET: usize = 4;

/// Which chain to fork, and how to reach it.
#[derive(Clone)]
#[allow(missing_docs)]
pub struct ForkOptions {
    pub url: Option<String>,
    /// By default the latest. One below zero counts back from there.
    pub block: Option<i64>,
    pub headers: Vec<(String, String)>,
    pub retries: u32,
    /// Before the first retry. Each later one waits twice as long.
    pub backoff: Duration,
    pub timeout: Duration,
    pub caches: bool,
    /// By default `extfield` in the user's cache folder.
    pub cache_folder: Option<PathBuf>,
}

impl Default for ForkOptions {
    fn default() -> Self {
        Self {
            url: None,
            block: None,
            headers: Vec::new(),
            retries: 5,
            backoff: Duration::from_secs(1),
            timeout: Duration::from_secs(45),
            caches: true,
            cache_folder: None,
        }
    }
}

impl ForkOptions {
    /// The headers may hold a key, so they go to no other URL than the one that they came with.
    pub(crate) fn for_url(&self, url: &str) -> Self {
        let headers =
            if self.url.as_deref() == Some(url) { self.headers.clone() } else { Vec::new() };
        Self { headers, ..self.clone() }
    }
}

pub struct Upstream {
    endpoint: RwLock<Endpoint>,
    options: ForkOptions,
    notices: Notices,
    pub(super) cache: Option<Cache>,
}

#[derive(Clone)]
struct Endpoint {
    client: Client,
    /// The scheme, the host and the port.
    origin: String,
    /// All other parts of the URL and the headers, longest first. An upstream may quote them.
    secrets: Vec<String>,
}

impl Endpoint {
    fn new(url: &str, options: &ForkOptions) -> Result<Self> {
        let uri = url.trim().parse::<Uri>().ok();
        let parts = uri.as_ref().and_then(|uri| uri.scheme_str().zip(uri.authority()));
        let Some((scheme @ ("http" | "https"), authority)) = parts else {
            return Err(ChainError::invalid("the fork's URL must start with http:// or https://"));
        };
        let (user, host) = authority.as_str().rsplit_once('@').unwrap_or(("", authority.as_str()));
        let path = uri.as_ref().and_then(Uri::path_and_query).map_or("", |path| path.as_str());
        let headers = options.headers.iter().map(|(_, value)| value.as_str());
        let parts = [user, path].into_iter().chain(headers);
        let parts = parts.flat_map(|part| part.split(['/', '?', '&', '=', ':', ' ']));
        let mut secrets =
            Vec::from_iter(parts.filter(|p| p.len() >= LEAST_SECRET).map(String::from));
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        let client = Client::with(url.trim().to_owned(), options.timeout, options.headers.clone());
        Ok(Self { client, origin: format!("{scheme}://{host}"), secrets })
    }

    fn explain(&self, error: &ClientError) -> String {
        let cause = match error {
            ClientError::Transport { cause, .. } | ClientError::Malformed { cause, .. } => {
                cause.clone()
            }
            other => other.to_string(),
        };
        let cause = self.secrets.iter().fold(cause, |cause, secret| cause.replace(secret, "…"));
        cause.escape_debug().take(300).collect()
    }
}

impl Upstream {
    pub fn new(url: &str, options: &ForkOptions, notices: &Notices) -> Result<Self> {
        let endpoint = Endpoint::new(url, options)?.into();
        let cache = options.caches.then(|| Cache::open(options.cache_folder.clone(), notices));
        Ok(Self {
            endpoint,
            options: options.clone(),
            notices: notices.clone(),
            cache: cache.flatten(),
        })
    }

    pub fn set_url(&self, url: &str) -> Result<()> {
        *self.endpoint.write() = Endpoint::new(url, &self.options.for_url(url))?;
        Ok(())
    }

    pub fn origin(&self) -> String {
        self.endpoint.read().origin.clone()
    }

    /// The reply, and its text. One that is no `T`, such as null, is a failure like any other.
    pub(super) fn request<T: DeserializeOwned>(
        &self,
        method: &str,
        params: &Value,
    ) -> Result<(T, Box<RawValue>), StateError> {
        let (mut pause, mut tries) = (self.options.backoff, 0);
        loop {
            tries += 1;
            let endpoint = self.endpoint.read().clone();
            let reply = endpoint.client.request::<Box<RawValue>>(method, params.clone());
            let reply = reply.and_then(|text| match serde_json::from_str(text.get()) {
                Ok(value) => Ok((value, text)),
                Err(cause) => Err(ClientError::Transport {
                    url: String::new(),
                    cause: format!("a wrong reply: {cause}"),
                }),
            });
            let error = match reply {
                Ok(reply) => return Ok(reply),
                Err(error) => error,
            };
            let (origin, cause) = (&endpoint.origin, endpoint.explain(&error));
            let fault =
                format!("the fork's upstream, {origin}, failed {method} at try {tries}: {cause}");
            let is_final = matches!(error, ClientError::Rpc { code: -32601 | -32602, .. });
            if is_final || tries > self.options.retries {
                return Err(StateError::Upstream(fault));
            }
            self.notices.send(Notice::Warning(format!("{fault}; trying again in {pause:?}")));
            std::thread::sleep(pause);
            pause = pause.saturating_mul(2).min(LONGEST_PAUSE);
        }
    }
}

impl fmt::Debug for Upstream {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin())
    }
}
