//! Methods that execute and keep nothing.

use alloy_eips::BlockId;
use alloy_primitives::U64;
use alloy_rpc_types_trace::geth::{GethDebugTracingCallOptions, GethTrace};

use super::{Api, Methods, Params};
use crate::error::{ChainError, Result};
use crate::simulate::{Overrides, Simulation};

pub fn register(methods: &mut Methods) {
    methods.add("eth_call", |api, params| {
        simulation(api, params, BlockId::latest())?.uncapped().call()
    });
    methods.add("eth_estimateGas", |api, params| {
        simulation(api, params, BlockId::pending())?.estimate().map(U64::from)
    });
    methods.add("eth_createAccessList", |api, params| {
        simulation(api, params, BlockId::pending())?.access_list()
    });
    methods.add("debug_traceCall", trace_call);
    methods.add("debug_traceTransaction", |api, mut params| {
        Simulation::replay(&api.chain, params.required()?)?
            .trace(params.optional()?.unwrap_or_default())
    });
}

/// Reads a call, a block, state overrides and block overrides.
fn simulation<'a>(api: &'a Api, mut params: Params, default: BlockId) -> Result<Simulation<'a>> {
    let (request, block) = (params.required()?, params.optional()?.unwrap_or(default));
    let overrides = Overrides { state: params.optional()?, block: params.optional()? };
    Simulation::new(&api.chain.rules, &api.chain.view(block)?, request, overrides)
}

fn trace_call(api: &Api, mut params: Params) -> Result<GethTrace> {
    let (request, view) = (params.required()?, api.chain.view(params.block()?)?);
    let options: GethDebugTracingCallOptions = params.optional()?.unwrap_or_default();
    if options.tx_index.is_some() {
        return Err(ChainError::invalid(
            "txIndex is not supported: a call runs at the end of its block",
        ));
    }
    let overrides = Overrides { state: options.state_overrides, block: options.block_overrides };
    let simulation = Simulation::new(&api.chain.rules, &view, request, overrides)?;
    simulation.uncapped().trace(options.tracing_options)
}
