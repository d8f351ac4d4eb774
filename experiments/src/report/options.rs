//! What a report is asked for.

use std::path::PathBuf;

use extfield_prover::Workload;
use extfield_prover::air::Instance;
use extfield_rpc::Endpoint;

use crate::workloads::{BUILT_IN, BuiltIn};

/// What to report on.
#[derive(Clone, Debug)]
pub struct ReportOptions {
    /// By default, all that are built in. The first gets the charts.
    pub workloads: Vec<Workload>,
    /// What to prove of each AIR among them. Only the built-in AIRs can do without.
    pub instance: Option<Instance>,
    /// A node with an unlocked account, on which each row is sent as well.
    pub rpc_url: Option<Endpoint>,
    /// The assumed price of gas.
    pub gas_price_gwei: f64,
    /// The assumed price of an ether.
    pub eth_price_usd: f64,
    /// Measures what each operation saves in every workload, not only where that is built in.
    pub ablate_all: bool,
    /// The compiler for what is not built in.
    pub solc: Option<PathBuf>,
    /// A calldata floor, in gas for a byte, under which the bills are also computed.
    pub floor_per_byte: Option<u32>,
}

impl Default for ReportOptions {
    fn default() -> Self {
        Self {
            workloads: BUILT_IN.iter().map(BuiltIn::workload).collect(),
            instance: None,
            rpc_url: None,
            gas_price_gwei: 1.0,
            eth_price_usd: 3000.0,
            ablate_all: false,
            solc: None,
            floor_per_byte: None,
        }
    }
}
