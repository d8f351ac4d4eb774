//! `eth_subscribe`, over WebSocket.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use alloy_rpc_types_eth::Filter;
use jsonrpsee::PendingSubscriptionSink;
use jsonrpsee::core::SubscriptionResult;
use jsonrpsee::server::IdProvider;
use jsonrpsee::types::SubscriptionId;
use serde_json::value::to_raw_value;

use super::{Api, Methods, Params, convert, filters};
use crate::chain::{Event, Interest};
use crate::error::{ChainError, Result};

/// Clients expect hex strings, where jsonrpsee gives numbers.
#[derive(Debug, Default)]
pub struct HexIds(AtomicU64);

impl IdProvider for HexIds {
    fn next_id(&self) -> SubscriptionId<'static> {
        format!("{:#x}", self.0.fetch_add(1, Ordering::Relaxed) + 1).into()
    }
}

pub fn register(methods: &mut Methods) {
    methods
        .0
        .register_subscription(
            "eth_subscribe",
            "eth_subscription",
            "eth_unsubscribe",
            |params, pending, api, _| subscribe(params, pending, api),
        )
        .expect("method names are distinct");
}

fn interest(mut params: Params) -> Result<Interest> {
    match params.required::<String>()?.as_str() {
        "newHeads" => Ok(Interest::Blocks),
        "logs" => Ok(Interest::Logs(params.optional::<Filter>()?.unwrap_or_default().into())),
        "newPendingTransactions" => Ok(Interest::Transactions),
        _ => Err(ChainError::invalid("subscribe to newHeads, logs or newPendingTransactions")),
    }
}

async fn subscribe(
    params: jsonrpsee::types::Params<'static>,
    pending: PendingSubscriptionSink,
    api: Arc<Api>,
) -> SubscriptionResult {
    let watch = Params::new(&params).and_then(interest);
    let (mut events, interest) = match watch.and_then(|it| Ok((api.chain.watch(it.clone())?, it))) {
        Ok(watch) => watch,
        Err(error) => {
            pending.reject(error).await;
            return Ok(());
        }
    };
    let sink = pending.accept().await?;
    loop {
        let event = tokio::select! {
            () = sink.closed() => return Ok(()),
            event = events.recv() => event.ok_or("the subscriber fell too far behind")?,
        };
        match (&event, &interest) {
            (_, Interest::Logs(filter)) => {
                for log in filters::logs_of(&event, filter) {
                    sink.send(to_raw_value(&log)?).await?;
                }
            }
            (Event::Mined(block) | Event::Removed(block), _) => {
                sink.send(to_raw_value(&convert::header(block))?).await?;
            }
            (Event::Pooled(transaction), _) => {
                sink.send(to_raw_value(transaction.tx_hash())?).await?
            }
        }
    }
}
