//! Looking into the pool, and taking from it.

use std::collections::BTreeMap;

use alloy_consensus::Transaction as _;
use alloy_eips::eip4844::Blob;
use alloy_primitives::{Address, B256, Bytes, U64};
use serde::Serialize;
use serde_json::json;

use super::api::{Api, Methods};
use super::{convert, send};
use crate::block::Transaction;
use crate::error::Result;

pub fn register(methods: &mut Methods) {
    methods.add("txpool_content", |api, _| content(api, convert::pooled));
    methods.add("txpool_inspect", |api, _| content(api, summary));
    methods.add("txpool_contentFrom", |api, mut params| {
        let (sender, Halves { pending, queued }): (Address, _) =
            (params.required()?, content(api, convert::pooled)?);
        let [pending, queued] =
            [pending, queued].map(|mut half| half.remove(&sender.to_string()).unwrap_or_default());
        Ok(Halves { pending, queued })
    });
    methods.add("txpool_status", |api, _| {
        let Halves { pending, queued } = content(api, |_| ())?;
        let [pending, queued] = [pending, queued]
            .map(|half| U64::from(half.values().map(BTreeMap::len).sum::<usize>()));
        Ok(json!({ "pending": pending, "queued": queued }))
    });

    methods.add("anvil_dropTransaction", |api, mut params| {
        let hash: B256 = params.required()?;
        Ok(api.chain.with_next(|next, _| next.pool.remove(hash)).then_some(hash))
    });
    methods.add("hardhat_dropTransaction", |api, mut params| {
        params.required().map(|hash| api.chain.with_next(|next, _| next.pool.remove(hash)))
    });
    methods.add("anvil_dropAllTransactions", |api, _| {
        api.chain.with_next(|next, _| next.pool = Default::default());
        Ok(())
    });
    methods.add("anvil_removePoolTransactions", |api, mut params| {
        params
            .required()
            .map(|sender| api.chain.with_next(|next, _| next.pool.remove_sender(sender)))
    });

    methods.add("anvil_getBlobByHash", |api, mut params| {
        let hash = params.required()?;
        Ok(api
            .chain
            .sidecars()
            .iter()
            .find_map(|it| send::sidecar(it)?.blob_by_versioned_hash(&hash).map(bytes)))
    });
    methods.add("anvil_getBlobsByTransactionHash", |api, mut params| {
        let hash: B256 = params.required()?;
        let transaction = api.chain.sidecars().into_iter().find(|it| *it.tx_hash() == hash);
        Ok(transaction
            .and_then(|it| Some(Vec::from_iter(send::sidecar(&it)?.blobs().iter().map(bytes)))))
    });
}

fn bytes(blob: &Blob) -> Bytes {
    Bytes::copy_from_slice(blob.as_slice())
}

/// A queued transaction stands behind a gap in its sender's nonces.
#[derive(Default, Serialize)]
struct Halves<T> {
    pending: T,
    queued: T,
}

/// By the sender's address with its checksum, as in go-ethereum, and then by nonce.
type BySender<T> = BTreeMap<String, BTreeMap<u64, T>>;

fn content<T>(api: &Api, show: fn(&Transaction) -> T) -> Result<Halves<BySender<T>>> {
    let (pool, head) = api.chain.with_next(|next, _| (next.pool.clone(), api.chain.head()));
    let (all, mut halves) = (Vec::from_iter(pool.iter()), Halves::<BySender<T>>::default());
    for queue in all.chunk_by(|a, b| a.signer() == b.signer()) {
        let (sender, gap) =
            (queue[0].signer().to_string(), pool.next_nonce(&head.state, queue[0].signer())?);
        for transaction in queue {
            let half =
                if transaction.nonce() < gap { &mut halves.pending } else { &mut halves.queued };
            half.entry(sender.clone()).or_default().insert(transaction.nonce(), show(transaction));
        }
    }
    Ok(halves)
}

fn summary(transaction: &Transaction) -> String {
    let to = transaction.to().map_or("contract creation".to_owned(), |to| format!("{to:#x}"));
    let (value, gas, price) =
        (transaction.value(), transaction.gas_limit(), transaction.max_fee_per_gas());
    format!("{to}: {value} wei + {gas} gas × {price} wei")
}
