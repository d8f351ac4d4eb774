//! `debug_trace*` and Parity's `trace_*`. A reply holds one transaction's trace at a time.

use std::io::{self, Write};
use std::sync::Arc;

use alloy_primitives::B256;
use alloy_primitives::map::HashSet;
use alloy_rpc_types_trace::filter::TraceFilter;
use alloy_rpc_types_trace::geth::{GethDebugTracingCallOptions, GethDebugTracingOptions};
use alloy_rpc_types_trace::parity::{
    LocalizedTransactionTrace, TraceResultsWithTransactionHash, TraceType,
};
use serde::Serialize;

use super::api::{Api, Methods, Reply, reply};
use super::blocks;
use super::calls::Call;
use super::params::Params;
use crate::block::Block;
use crate::error::{ChainError, Result, within};
use crate::limits;
use crate::simulate::{Overrides, Simulation};
use crate::sink::Sink;

type Types = HashSet<TraceType>;

pub fn register(methods: &mut Methods) {
    methods.add_streamed("debug_traceCall", trace_call);
    methods.add_streamed("debug_traceTransaction", |api, mut params| {
        let mined = Mined::by_hash(api, params.required()?)?;
        geth(api, mined.simulation, params.optional()?.unwrap_or_default())
    });
    methods.add_streamed("debug_traceBlockByNumber", trace_block);
    methods.add_streamed("debug_traceBlockByHash", trace_block);

    methods.add_streamed("trace_call", |api, mut params| {
        let (request, types, block) = (params.required()?, params.required()?, params.block()?);
        let overrides = Overrides { state: params.optional()?, block: params.optional()? };
        parity(api, Call { request, block, overrides }.simulation(api)?.uncapped(), types)
    });
    methods.add_streamed("trace_replayTransaction", |api, mut params| {
        parity(api, Mined::by_hash(api, params.required()?)?.simulation, params.required()?)
    });
    methods.add_streamed("trace_replayBlockTransactions", replay_block);
    methods.add_streamed("trace_transaction", |api, mut params| {
        match Mined::by_hash(api, params.required()?) {
            Err(ChainError::NotFound(_)) => Ok(reply(())),
            mined => frames(api, vec![mined?], TraceFilter::default()),
        }
    });
    methods.add_streamed("trace_block", |api, params| {
        frames(
            api,
            Mined::in_blocks(api, [blocks::existing(api, params)?])?,
            TraceFilter::default(),
        )
    });
    methods.add_streamed("trace_filter", filter);
}

/// A mined transaction, ready to run again.
struct Mined<'a> {
    block: Arc<Block>,
    index: usize,
    simulation: Simulation<'a>,
}

impl<'a> Mined<'a> {
    fn by_hash(api: &'a Api, hash: B256) -> Result<Self> {
        let (block, index) = api.chain.mined(hash).ok_or(ChainError::NotFound("transaction"))?;
        let simulation = Simulation::replay(&api.chain, &block, index + 1)?.swap_remove(index);
        Ok(Self { block, index, simulation })
    }

    fn in_blocks(api: &'a Api, blocks: impl IntoIterator<Item = Arc<Block>>) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for block in blocks.into_iter().filter(|block| !block.transactions.is_empty()) {
            let count = block.transactions.len();
            within(
                "the number of transactions to trace",
                (all.len() + count) as u64,
                limits::TRACED_TRANSACTIONS,
            )?;
            let simulations =
                Simulation::replay(&api.chain, &block, count)?.into_iter().enumerate();
            all.extend(simulations.map(|(index, simulation)| Self {
                block: block.clone(),
                index,
                simulation,
            }));
        }
        Ok(all)
    }

    fn hash(&self) -> B256 {
        self.block.transactions[self.index].hash()
    }
}

/// A JSON array that is being written.
struct List<'a> {
    out: &'a mut Sink,
    is_empty: bool,
}

impl List<'_> {
    /// Where the next item goes.
    fn item(&mut self) -> io::Result<&mut Sink> {
        self.out.write_all(if std::mem::take(&mut self.is_empty) { b"" } else { b"," })?;
        Ok(self.out)
    }

    fn push(&mut self, item: &impl Serialize) -> io::Result<()> {
        Ok(serde_json::to_writer(self.item()?, item)?)
    }
}

/// Weighs each transaction's trace, waits for the memory of the largest, and then lists them.
fn list<'a>(
    api: &'a Api,
    all: Vec<Mined<'a>>,
    weigh: impl Fn(&Simulation) -> Result<u64>,
    mut write: impl FnMut(&Mined, &mut List) -> io::Result<()> + 'a,
) -> Result<Reply<'a>> {
    let most = all
        .iter()
        .try_fold(0, |most, mined| weigh(&mined.simulation).map(|bytes| bytes.max(most)))?;
    let share = api.budget.for_reply(most)?;
    Ok(Box::new(move |out| {
        let _share = share;
        out.write_all(b"[")?;
        let mut list = List { out, is_empty: true };
        all.iter().try_for_each(|mined| write(mined, &mut list))?;
        list.out.write_all(b"]")
    }))
}

fn geth<'a>(
    api: &'a Api,
    simulation: Simulation<'a>,
    options: GethDebugTracingOptions,
) -> Result<Reply<'a>> {
    let share = api.budget.for_reply(simulation.weigh_trace(&options)?)?;
    Ok(Box::new(move |out| simulation.write_trace(&options, out).map(|()| drop(share))))
}

fn parity<'a>(api: &'a Api, simulation: Simulation<'a>, types: Types) -> Result<Reply<'a>> {
    let share = api.budget.for_reply(simulation.weigh_parity_trace(&types)?)?;
    let write = reply(simulation.parity_trace(&types)?);
    Ok(Box::new(move |out| write(out).map(|()| drop(share))))
}

fn trace_call<'a>(api: &'a Api, mut params: Params) -> Result<Reply<'a>> {
    let (request, block) = (params.required()?, params.block()?);
    let options: GethDebugTracingCallOptions = params.optional()?.unwrap_or_default();
    if options.tx_index.is_some() {
        return Err(ChainError::invalid(
            "txIndex is not supported: a call runs at the end of its block",
        ));
    }
    let overrides = Overrides { state: options.state_overrides, block: options.block_overrides };
    geth(
        api,
        Call { request, block, overrides }.simulation(api)?.uncapped(),
        options.tracing_options,
    )
}

fn trace_block<'a>(api: &'a Api, mut params: Params) -> Result<Reply<'a>> {
    let block = blocks::existing(api, params)?;
    params.block()?;
    let options: GethDebugTracingOptions = params.optional()?.unwrap_or_default();
    if block.number() == 0 {
        return Err(ChainError::Halted("genesis is not traceable".to_owned()));
    }
    let weighed = options.clone();
    list(
        api,
        Mined::in_blocks(api, [block])?,
        |simulation| simulation.weigh_trace(&weighed),
        move |mined, list| {
            let out = list.item()?;
            write!(out, r#"{{"txHash":"{}","result":"#, mined.hash())?;
            mined.simulation.write_trace(&options, out)?;
            out.write_all(b"}")
        },
    )
}

fn replay_block<'a>(api: &'a Api, mut params: Params) -> Result<Reply<'a>> {
    let all = Mined::in_blocks(api, [blocks::existing(api, params)?])?;
    params.block()?;
    let types: Types = params.required()?;
    let weighed = types.clone();
    list(
        api,
        all,
        |simulation| simulation.weigh_parity_trace(&weighed),
        move |mined, list| {
            let full_trace = mined.simulation.parity_trace(&types).map_err(io::Error::other)?;
            list.push(&TraceResultsWithTransactionHash {
                full_trace,
                transaction_hash: mined.hash(),
            })
        },
    )
}

fn filter<'a>(api: &'a Api, mut params: Params) -> Result<Reply<'a>> {
    let filter: TraceFilter = params.required()?;
    let head = api.chain.head().block.number();
    let (first, last) = match filter.block_hash {
        Some(hash) => {
            api.chain.view(hash.into()).map(|view| (view.block.number(), view.block.number()))?
        }
        None => (
            filter.from_block.unwrap_or(api.chain.oldest().number() + 1),
            filter.to_block.unwrap_or(head),
        ),
    };
    if api.chain.remote().is_some_and(|remote| first <= remote.number) {
        return Err(ChainError::Unavailable("a fork filters only the traces of its own blocks"));
    }
    frames(api, Mined::in_blocks(api, api.chain.blocks(first..=last))?, filter)
}

/// The frames of these transactions that `filter` lets through, as one list.
fn frames<'a>(api: &'a Api, all: Vec<Mined<'a>>, filter: TraceFilter) -> Result<Reply<'a>> {
    let (types, matcher, mut matched) =
        (|| Types::from_iter([TraceType::Trace]), filter.matcher(), 0..);
    let first = filter.after.unwrap_or(0);
    let wanted = first..first.saturating_add(filter.count.unwrap_or(u64::MAX));
    list(
        api,
        all,
        |simulation| simulation.weigh_parity_trace(&types()),
        move |mined, list| {
            let traces = mined.simulation.parity_trace(&types()).map_err(io::Error::other)?.trace;
            let traces =
                traces.into_iter().filter(|trace| matcher.matches(trace)).zip(&mut matched);
            traces.filter(|(_, place)| wanted.contains(place)).try_for_each(|(trace, _)| {
                list.push(&LocalizedTransactionTrace {
                    trace,
                    block_hash: Some(mined.block.hash),
                    block_number: Some(mined.block.number()),
                    transaction_hash: Some(mined.hash()),
                    transaction_position: Some(mined.index as u64),
                })
            })
        },
    )
}
