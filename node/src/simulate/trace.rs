//! go-ethereum's and Parity's tracers.
//!
//! A first run weighs a trace without storing it. So a refusal costs no memory, and the run whose
//! output is streamed has nothing left to fail on.

use std::io::{self, Write};

use alloy_primitives::map::HashSet;
use alloy_rpc_types_trace::geth::{CallFrame, DefaultFrame, GethDebugTracingOptions, GethTrace};
use alloy_rpc_types_trace::parity::{TraceResults, TraceType};
use revm::context::result::ExecutionResult;
use revm_inspectors::tracing::{
    DebugInspector, DebugInspectorError, TracingInspector, TracingInspectorConfig,
};

use super::scale::Scale;
use super::simulation::Simulation;
use super::steps::Steps;
use crate::error::{ChainError, Result, within};
use crate::limits;

const TOO_LARGE: &str = "the trace's size in bytes (try callTracer, disableStack or limit)";

fn tracer(options: &GethDebugTracingOptions) -> Result<DebugInspector> {
    use DebugInspector::{CallTracer, Default, FlatCallTracer, FourByte, Noop, PreStateTracer};
    match DebugInspector::new(options.clone()) {
        Ok(
            tracer @ (Default(..) | CallTracer(..) | PreStateTracer(..) | FlatCallTracer(_)
            | FourByte(_) | Noop(_)),
        ) => Ok(tracer),
        Err(error @ DebugInspectorError::InvalidTracerConfig) => Err(ChainError::invalid(error)),
        _ => Err(ChainError::invalid(
            "unsupported tracer: use callTracer, prestateTracer, flatCallTracer, 4byteTracer, noopTracer, or none for steps",
        )),
    }
}

impl Simulation<'_> {
    /// The memory that [`Self::write_trace`] will take.
    pub fn weigh_trace(&self, options: &GethDebugTracingOptions) -> Result<u64> {
        match tracer(options)? {
            DebugInspector::Default(_, options) => {
                let mut steps = Steps::new(options, self.rules, None);
                self.inspect(&mut steps)?;
                within(TOO_LARGE, steps.bytes, limits::TRACE_BYTES).map(|()| 0)
            }
            other => self.weigh(Scale {
                paths: matches!(other, DebugInspector::FlatCallTracer(_)),
                ..Scale::default()
            }),
        }
    }

    /// The memory that [`Self::parity_trace`] will take.
    pub fn weigh_parity_trace(&self, types: &HashSet<TraceType>) -> Result<u64> {
        self.weigh(Scale { paths: true, steps: types.contains(&TraceType::VmTrace), bytes: 0 })
    }

    fn weigh(&self, mut scale: Scale) -> Result<u64> {
        self.inspect(&mut scale)?;
        within(TOO_LARGE, scale.bytes, limits::TRACE_BYTES).map(|()| scale.bytes / 2)
    }

    /// Writes the trace as JSON.
    pub fn write_trace(
        &self,
        options: &GethDebugTracingOptions,
        out: &mut impl Write,
    ) -> io::Result<()> {
        let options = match tracer(options).map_err(io::Error::other)? {
            DebugInspector::Default(_, options) => options,
            other => {
                return Ok(serde_json::to_writer(
                    out,
                    &self.frames(other).map_err(io::Error::other)?,
                )?);
            }
        };
        out.write_all(br#"{"structLogs":["#)?;
        let mut steps = Steps::new(options, self.rules, Some(out));
        let result = self.inspect(&mut steps).map_err(io::Error::other)?.result;
        steps.failure.map_or(Ok(()), Err)?;
        let mut ending = serde_json::to_value(self.ending(&result))?;
        ending.as_object_mut().map(|fields| fields.shift_remove("structLogs"));
        write!(out, "],{}", &ending.to_string()[1..])
    }

    fn ending(&self, result: &ExecutionResult) -> DefaultFrame {
        let (gas, amsterdam) = (result.gas(), self.rules.hardfork().has_state_gas());
        DefaultFrame {
            failed: !result.is_success(),
            gas: gas.tx_gas_used(),
            execution_gas_used: amsterdam.then(|| gas.block_regular_gas_used()),
            state_gas_used: amsterdam.then(|| gas.block_state_gas_used()),
            gas_refund: amsterdam.then(|| gas.final_refunded()),
            return_value: result.output().cloned().unwrap_or_default(),
            struct_logs: Vec::new(),
        }
    }

    fn frames(&self, mut tracer: DebugInspector) -> Result<GethTrace> {
        let outcome = self.inspect(&mut tracer)?;
        let trace =
            tracer.get_result(None, &self.tx, &self.env.block_env, &outcome, &mut &self.draft);
        let mut trace = trace.map_err(ChainError::execution)?;
        if let GethTrace::CallTracer(frame) = &mut trace {
            self.explain(frame);
        }
        Ok(trace)
    }

    /// Puts a precompile's own reason in place of the tracer's generic one.
    fn explain(&self, frame: &mut CallFrame) {
        if let (Some(error), Some(to)) = (&mut frame.error, frame.to)
            && error.contains("precompiled")
            && let Some(fault) =
                self.rules.precompile_fault(to, &frame.input, frame.gas.saturating_to())
        {
            *error = fault;
        }
        frame.calls.iter_mut().for_each(|call| self.explain(call));
    }

    /// Unlike Parity, it shows calls to precompiles.
    pub fn parity_trace(&self, types: &HashSet<TraceType>) -> Result<TraceResults> {
        let config =
            TracingInspectorConfig::from_parity_config(types).set_exclude_precompile_calls(false);
        let mut tracer = TracingInspector::new(config);
        let outcome = self.inspect(&mut tracer)?;
        Ok(tracer.into_parity_builder().into_trace_results_with_state(
            &outcome,
            types,
            &self.draft,
        )?)
    }
}
