//! Which failures may pass, and how long to wait for that.

use std::iter;
use std::time::Duration;

use http::StatusCode;

use crate::error::ClientError;

const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Providers agree on no code for a rate limit, but each says one of these.
const THROTTLED: [&str; 6] = [
    "rate limit",
    "rate exceeded",
    "too many requests",
    "request limit",
    "credits limited",
    "concurrent requests",
];
/// Words of a node that has not yet seen a block, still builds an index, or is overloaded.
const BEHIND: [&str; 7] = [
    "header not found",
    "header for hash not found",
    "block not found",
    "unknown block",
    "indexing",
    "timed out",
    "internal error",
];
/// "Limit exceeded" (EIP-1474) is a rate limit, unless it is about the size of one query.
const LIMIT_EXCEEDED: i64 = -32005;
const TOO_LARGE: [&str; 3] = ["results", "range", "response size"];

/// How often a request is repeated.
#[derive(Clone, Copy, Debug)]
pub struct Retries {
    /// The most repeats.
    pub times: u32,
    /// The pause before the first. Each later one is twice as long, up to 30 s.
    pub pause: Duration,
}

impl Retries {
    /// About half a minute in all.
    pub(crate) const USUAL: Self = Self { times: 7, pause: Duration::from_millis(250) };

    /// The pause before each repeat.
    pub fn pauses(self) -> impl Iterator<Item = Duration> {
        let double = |pause: &Duration| Some(pause.saturating_mul(2).min(LONGEST_PAUSE));
        iter::successors(Some(self.pause), double).take(self.times as usize)
    }
}

impl ClientError {
    /// The pause after which the same request may succeed, or `None` if the failure is final. It is
    /// `usual`, unless the provider has asked for another.
    pub fn passes_after(&self, usual: Duration) -> Option<Duration> {
        let passes = match self {
            Self::Transport { .. } | Self::Malformed { .. } => true,
            Self::Status { status, .. } => is_busy(*status),
            _ => self.is_rate_limit() || self.says(&BEHIND),
        };
        let asked = if let Self::Status { retry_after, .. } = self { *retry_after } else { None };
        passes.then(|| asked.map_or(usual, |asked| asked.min(LONGEST_PAUSE)))
    }

    /// Such a request was turned away before any node saw it.
    pub(crate) fn is_rate_limit(&self) -> bool {
        match self {
            Self::Status { status, .. } => *status == StatusCode::TOO_MANY_REQUESTS,
            Self::Rpc { code: 429, .. } => true,
            Self::Rpc { code: LIMIT_EXCEEDED, .. } => !self.says(&TOO_LARGE),
            _ => self.says(&THROTTLED),
        }
    }

    /// A contract may revert with any words, so those of a revert do not count.
    fn says(&self, phrases: &[&str]) -> bool {
        let Self::Rpc { message, .. } = self else { return false };
        let message = message.to_lowercase();
        !message.contains("revert") && phrases.iter().any(|phrase| message.contains(phrase))
    }
}

pub(crate) fn is_busy(status: StatusCode) -> bool {
    matches!(status.as_u16(), 408 | 429 | 500 | 502..=504 | 520..=524)
}
