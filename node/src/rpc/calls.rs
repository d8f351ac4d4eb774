//! Methods that execute and keep nothing.

use std::sync::Arc;

use alloy_eips::BlockId;
use alloy_primitives::{Bytes, U64, hex};
use alloy_rpc_types_eth::TransactionRequest;
use alloy_rpc_types_trace::geth::{GethDebugTracingCallOptions, GethTrace};
use serde_json::value::RawValue;

use super::{Answer, Api, Methods, Params};
use crate::error::{ChainError, Result};
use crate::simulate::{Overrides, Simulation};

/// The longest parameters that are parsed on the connection's own task.
const BRIEF_REQUEST_BYTES: usize = 1 << 19;

pub fn register(methods: &mut Methods) {
    methods
        .0
        .register_async_method("eth_call", |params, api, _| call(params, api))
        .expect("method names are distinct");
    methods.add("eth_estimateGas", |api, params| {
        Call::parse(params, BlockId::pending())?.simulation(api)?.estimate().map(U64::from)
    });
    methods.add("eth_createAccessList", |api, params| {
        Call::parse(params, BlockId::pending())?.simulation(api)?.access_list()
    });
    methods.add("debug_traceCall", trace_call);
    methods.add("debug_traceTransaction", |api, mut params| {
        let simulation = Simulation::replay(&api.chain, params.required()?)?;
        simulation.trace(params.optional()?.unwrap_or_default())
    });
}

struct Call {
    request: TransactionRequest,
    block: BlockId,
    overrides: Overrides,
}

impl Call {
    fn parse(mut params: Params, default: BlockId) -> Result<Self> {
        let (request, block) = (params.required()?, params.optional()?.unwrap_or(default));
        let overrides = Overrides { state: params.optional()?, block: params.optional()? };
        Ok(Self { request, block, overrides })
    }

    fn simulation(self, api: &Api) -> Result<Simulation<'_>> {
        let view = api.chain.view(self.block)?;
        Simulation::new(&api.chain.rules, &view, self.request, self.overrides)
    }
}

/// Most calls take less time than a change of threads, so each is first tried in place.
async fn call(params: jsonrpsee::types::Params<'static>, api: Arc<Api>) -> Answer {
    if params.len_bytes() <= BRIEF_REQUEST_BYTES {
        let call = Call::parse(Params::new(&params)?, BlockId::latest())?;
        // The pending block waits for the miner.
        if !call.block.is_pending()
            && let Some(output) = call.simulation(&api)?.uncapped().call_if_brief()?
        {
            return hex_string(&output);
        }
    }
    let slow = tokio::task::spawn_blocking(move || {
        let call = Call::parse(Params::new(&params)?, BlockId::latest())?;
        hex_string(&call.simulation(&api)?.uncapped().call()?)
    });
    slow.await.map_err(ChainError::execution)?
}

/// Spares a long output the serialiser's search, byte by byte, for something to escape.
fn hex_string(bytes: &Bytes) -> Answer {
    let json = ["\"0x", &hex::encode(bytes), "\""].concat();
    Ok(RawValue::from_string(json).map_err(ChainError::execution)?)
}

fn trace_call(api: &Api, mut params: Params) -> Result<GethTrace> {
    let (request, block) = (params.required()?, params.block()?);
    let options: GethDebugTracingCallOptions = params.optional()?.unwrap_or_default();
    if options.tx_index.is_some() {
        return Err(ChainError::invalid(
            "txIndex is not supported: a call runs at the end of its block",
        ));
    }
    let overrides = Overrides { state: options.state_overrides, block: options.block_overrides };
    Call { request, block, overrides }.simulation(api)?.uncapped().trace(options.tracing_options)
}
