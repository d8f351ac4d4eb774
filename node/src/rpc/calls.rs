//! Methods that execute and keep nothing.

use alloy_eips::BlockId;
use alloy_primitives::{Bytes, U64};
use alloy_rpc_types_eth::TransactionRequest;

use super::api::{Api, Methods, Reply};
use super::params::Params;
use crate::error::Result;
use crate::simulate::{Overrides, Simulation};

pub fn register(methods: &mut Methods) {
    methods.add_streamed("eth_call", |api, params| {
        let simulation = Call::parse(params, BlockId::latest())?.simulation(api)?.uncapped();
        let shown = api.chain.shows_console_log();
        output(api, if shown { simulation.call_aloud() } else { (simulation.call(), Vec::new()) })
    });
    methods.add("eth_estimateGas", |api, params| {
        Call::parse(params, BlockId::pending())?.simulation(api)?.estimate().map(U64::from)
    });
    methods.add("eth_createAccessList", |api, params| {
        Call::parse(params, BlockId::pending())?.simulation(api)?.access_list()
    });
}

pub struct Call {
    pub request: TransactionRequest,
    pub block: BlockId,
    pub overrides: Overrides,
}

impl Call {
    fn parse(mut params: Params, default: BlockId) -> Result<Self> {
        let (request, block) = (params.required()?, params.optional()?.unwrap_or(default));
        let overrides = Overrides { state: params.optional()?, block: params.optional()? };
        Ok(Self { request, block, overrides })
    }

    pub fn simulation(self, api: &Api) -> Result<Simulation<'_>> {
        let view = api.chain.view(self.block)?;
        Simulation::new(&api.chain.rules, &view, self.request, self.overrides)
    }
}

/// Most calls take less time than a change of threads, so each is first tried in place.
pub fn call_if_brief<'a>(api: &'a Api, params: Params) -> Option<Result<Reply<'a>>> {
    let Call { request, block, overrides } = Call::parse(params, BlockId::latest()).ok()?;
    // The pending block waits for the miner, and a fork's older blocks for the upstream.
    let mut view = api.chain.held(block)?;
    view.state.never_wait();
    let simulation = Simulation::new(&api.chain.rules, &view, request, overrides).ok()?;
    Some(output(api, simulation.uncapped().call_if_brief()?))
}

fn output(api: &Api, (output, lines): (Result<Bytes>, Vec<String>)) -> Result<Reply<'static>> {
    api.chain.print(lines);
    let output = output?;
    Ok(Box::new(move |out| out.write_hex(&output)))
}
