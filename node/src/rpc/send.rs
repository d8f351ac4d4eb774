//! Sending and signing.

use std::sync::Arc;
use std::time::Duration;

use alloy_consensus::transaction::SignerRecoverable;
use alloy_consensus::{TxEnvelope, TxType, TypedTransaction};
use alloy_eips::{BlockId, Decodable2718};
use alloy_primitives::{Address, B256, Bytes, TxKind, eip191_hash_message};
use alloy_rpc_types_eth::TransactionRequest;
use jsonrpsee::types::ErrorObjectOwned;

use super::info::SUGGESTED_TIP;
use super::{Answer, Api, Methods, Params, answer, blocks};
use crate::error::{ChainError, Result};
use crate::simulate::{Overrides, Simulation};
use crate::{accounts, limits};

pub fn register(methods: &mut Methods) {
    methods.add("eth_sendTransaction", send);
    methods.add("eth_sendRawTransaction", |api, mut params| send_raw(api, &params.required()?));
    methods.add("eth_sign", |_, mut params| sign(params.required()?, &params.required()?));
    methods.add("personal_sign", |_, mut params| {
        let message = params.required()?;
        sign(params.required()?, &message)
    });
    methods
        .0
        .register_async_method("eth_sendRawTransactionSync", |params, api, _| {
            send_and_wait(params, api)
        })
        .expect("method names are distinct");
}

fn send_raw(api: &Api, bytes: &Bytes) -> Result<B256> {
    if bytes.first() == Some(&TxType::Eip4844.into()) {
        return Err(ChainError::blob());
    }
    let envelope = TxEnvelope::decode_2718_exact(bytes).map_err(|error| {
        ChainError::invalid(format!("cannot decode the signed transaction: {error}"))
    })?;
    let transaction = envelope.try_into_recovered();
    api.chain.submit(transaction.map_err(|_| ChainError::invalid("invalid transaction signature"))?)
}

/// EIP-7966. It waits without holding a thread, so waiting sends cannot starve the miner.
async fn send_and_wait(params: jsonrpsee::types::Params<'static>, api: Arc<Api>) -> Answer {
    let mut params = Params::new(&params)?;
    let (bytes, patience) = (params.required()?, params.optional_number()?);
    let patience = patience.filter(|&millis| millis > 0).map(Duration::from_millis);
    let patience = patience.map_or(limits::RECEIPT_WAIT, |asked| asked.min(limits::RECEIPT_WAIT));

    let hash = tokio::task::block_in_place(|| send_raw(&api, &bytes))?;
    let mined = async {
        loop {
            match blocks::receipt(&api, hash) {
                Some(receipt) => return receipt,
                None => tokio::time::sleep(Duration::from_millis(10)).await,
            }
        }
    };
    let Ok(receipt) = tokio::time::timeout(patience, mined).await else {
        let message =
            format!("the transaction is in the pool, but was not mined within {patience:?}");
        return Err(ErrorObjectOwned::owned(4, message, Some(hash)));
    };
    answer(Ok(receipt))
}

fn send(api: &Api, mut params: Params) -> Result<B256> {
    let mut request: TransactionRequest = params.required()?;
    if request.has_eip4844_fields() || request.transaction_type == Some(TxType::Eip4844.into()) {
        return Err(ChainError::blob());
    }
    let sender = *request.from.get_or_insert(accounts::SIGNERS[0].address());
    api.chain.check_unlocked(sender)?;
    request.to.get_or_insert(TxKind::Create);
    request.chain_id.get_or_insert(api.chain.rules.chain_id());
    request.input.unique_input().map_err(ChainError::invalid)?;

    if request.gas.is_none() {
        let pending = api.chain.view(BlockId::pending())?;
        let simulation =
            Simulation::new(&api.chain.rules, &pending, request.clone(), Overrides::default())?;
        // As in Anvil, a transaction that fails is still mined, so that it can be traced.
        request.gas = Some(simulation.estimate().unwrap_or_else(|_| simulation.most_gas()));
    }
    api.chain.submit_from(sender, |nonce, base_fee| {
        request.nonce.get_or_insert(nonce);
        typed(request, base_fee.into())
    })
}

/// Chooses the transaction's type and fills in the fees that the request leaves out.
fn typed(mut request: TransactionRequest, base_fee: u128) -> Result<TypedTransaction> {
    let dynamic = request.has_eip1559_fields() || request.authorization_list.is_some();
    if dynamic && request.gas_price.is_some() {
        return Err(ChainError::invalid(
            "gasPrice cannot go with EIP-1559 fees or an authorizationList",
        ));
    }
    match request.transaction_type {
        Some(kind @ (0 | 1)) if !dynamic => {
            request.gas_price.get_or_insert(base_fee + SUGGESTED_TIP);
            if kind == 1 {
                request.access_list.get_or_insert_default();
            }
        }
        _ if request.gas_price.is_some() => {}
        _ => {
            let cap = request.max_fee_per_gas.unwrap_or(u128::MAX);
            let tip = *request.max_priority_fee_per_gas.get_or_insert(SUGGESTED_TIP.min(cap));
            request.max_fee_per_gas.get_or_insert(tip.saturating_add(2 * base_fee));
        }
    }
    let transaction =
        request.build_consensus_tx().map_err(|failed| ChainError::invalid(failed.error))?;
    Ok(transaction)
}

fn sign(address: Address, message: &Bytes) -> Result<Bytes> {
    let unknown = || ChainError::invalid(format!("the node has no key for {address}"));
    let signer = accounts::signer(address).ok_or_else(unknown)?;
    Ok(accounts::sign_hash(signer, &eip191_hash_message(message)).as_bytes().into())
}
