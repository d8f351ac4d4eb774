//! `eth_subscribe`, over WebSocket.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use alloy_primitives::U64;
use alloy_rpc_types_eth::Filter;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::sync::mpsc::{self, Receiver, UnboundedReceiver, UnboundedSender};
use tokio::sync::oneshot;

use super::api::Api;
use super::params::Params;
use super::{convert, filters};
use crate::chain::{Event, Interest};
use crate::error::{ChainError, Result};

/// One socket's subscriptions.
pub struct Subscriber {
    /// Dropping an entry ends its subscription.
    open: Arc<Mutex<HashMap<U64, oneshot::Sender<()>>>>,
    opens: UnboundedSender<Subscription>,
    opened: Mutex<Option<UnboundedReceiver<Subscription>>>,
}

pub struct Subscription {
    id: U64,
    interest: Interest,
    /// Whole transactions in place of their hashes.
    full: bool,
    events: Option<Receiver<Event>>,
    ended: oneshot::Receiver<()>,
}

impl Default for Subscriber {
    fn default() -> Self {
        let (opens, opened) = mpsc::unbounded_channel();
        Self { open: Arc::default(), opens, opened: Some(opened).into() }
    }
}

impl Subscriber {
    /// The same socket, with a list of its own for [`Self::opened`].
    pub fn for_one_message(&self) -> Self {
        Self { open: self.open.clone(), ..Self::default() }
    }

    /// The subscriptions that the message opens. They are taken once.
    pub fn opened(&self) -> UnboundedReceiver<Subscription> {
        self.opened.lock().take().expect("they are taken once")
    }

    pub(super) fn subscribe(&self, api: &Api, mut params: Params) -> Result<U64> {
        let (interest, full) = match params.required::<String>()?.as_str() {
            "newHeads" => (Interest::Blocks, None),
            "logs" => {
                (Interest::Logs(params.optional::<Filter>()?.unwrap_or_default().into()), None)
            }
            "newPendingTransactions" => (Interest::Transactions, params.optional()?),
            _ => {
                return Err(ChainError::invalid(
                    "subscribe to newHeads, logs or newPendingTransactions",
                ));
            }
        };
        let events = Some(api.chain.watch(interest.clone())?);
        let (id, (end, ended)) = (
            U64::from(api.last_subscription.fetch_add(1, Ordering::Relaxed) + 1),
            oneshot::channel(),
        );
        self.open.lock().insert(id, end);
        let _ =
            self.opens.send(Subscription { id, interest, full: full == Some(true), events, ended });
        Ok(id)
    }

    pub(super) fn unsubscribe(&self, mut params: Params) -> Result<bool> {
        Ok(self.open.lock().remove(&params.required::<U64>()?).is_some())
    }
}

impl Subscription {
    /// The notifications of the next event, until it ends.
    pub async fn next(&mut self) -> Option<impl Iterator<Item = String> + use<>> {
        let events = self.events.as_mut()?;
        let event = tokio::select! {
            biased;
            _ = &mut self.ended => return None,
            event = events.recv() => event,
        };
        let (key, logs, other) = match (&event, &self.interest) {
            (None, _) => {
                self.events = None;
                ("error", Vec::new(), Some(json!("the subscriber fell too far behind")))
            }
            (Some(event), Interest::Logs(filter)) => {
                ("result", filters::logs_of(event, filter), None)
            }
            (Some(Event::Mined(block) | Event::Removed(block)), _) => {
                ("result", Vec::new(), Some(json!(convert::header(block))))
            }
            (Some(Event::Pooled(transaction)), _) if self.full => {
                ("result", Vec::new(), Some(json!(convert::pooled(transaction))))
            }
            (Some(Event::Pooled(transaction)), _) => {
                ("result", Vec::new(), Some(json!(transaction.tx_hash())))
            }
        };
        let id = self.id;
        let notification = move |value: Value| {
            json!({ "jsonrpc": "2.0", "method": "eth_subscription", "params": { "subscription": id, key: value } }).to_string()
        };
        Some(logs.into_iter().map(|log| json!(log)).chain(other).map(notification))
    }
}
