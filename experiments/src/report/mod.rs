//! The gas report: every workload's verifier, with and without the precompiles.

pub(crate) mod ablation;
pub(crate) mod break_even;
pub(crate) mod builds;
pub(crate) mod charts;
mod cheapest;
pub(crate) mod costs;
mod groth16;
pub(crate) mod openings;
mod published;
mod render;
pub(crate) mod rows;
mod security;
pub(crate) mod selection;
mod signature_chart;
mod signatures;
mod tables;
mod verdict;
mod worst_case;

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use extfield_node::Hardfork;
use extfield_prover::air::Instance;
use extfield_prover::{Proof, Workload};
use extfield_verifier_sol::build::{SOLC_VERSION, Solc};
use extfield_verifier_sol::calldata;
use rayon::prelude::*;
use serde::Serialize;

use self::ablation::{Ablation, STEPS};
use self::break_even::BreakEven;
use self::builds::{Builds, verifier};
use self::cheapest::Cheapest;
use self::costs::OperationCost;
use self::published::{QUOTED, Quoted};
use self::rows::{Row, arms};
use self::selection::Selection;
use self::signatures::{Comparison, Rival};
use self::worst_case::WorstCase;
use crate::by_fork::FORKS;
use crate::workloads::{BUILT_IN, BuiltIn, committed_many_points, committed_proofs};
use crate::{Arithmetic, Error, Progress, external};

/// The version of `report.json`.
const FORMAT_VERSION: u32 = 1;

/// What to report on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ReportOptions {
    /// By default, all that are built in. The first gets the charts.
    pub workloads: Vec<Workload>,
    /// What to prove of each AIR among them. Only the built-in AIRs can do without.
    pub instance: Option<Instance>,
    /// A node with an unlocked account, on which each row is sent as well.
    pub rpc_url: Option<String>,
    /// The assumed price of gas.
    pub gas_price_gwei: f64,
    /// The assumed price of an ether.
    pub eth_price_usd: f64,
    /// Measures what each operation saves in every workload, not only where that is built in.
    pub ablate_all: bool,
    /// The compiler for what is not built in, as in [`Solc::new`].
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

/// A workload with the calldata of its proofs, of which there is at least one.
pub(crate) struct Case {
    pub workload: Workload,
    pub calls: Vec<Vec<u8>>,
    pub first: Proof,
    /// Whether that is a built-in workload's proof of seed zero.
    pub is_example: bool,
    /// A proof that opens many points.
    pub many_points: Option<Proof>,
}

impl Case {
    pub fn new(workload: &Workload, proofs: &[Proof], many_points: Option<Proof>) -> Self {
        Self {
            workload: workload.clone(),
            calls: proofs.iter().map(calldata).collect(),
            first: proofs[0].clone(),
            is_example: true,
            many_points,
        }
    }
}

#[derive(Clone, Debug, Serialize)]
struct Subject {
    name: String,
    description: String,
    /// Present if the workload has a conjectured figure too.
    #[serde(skip_serializing_if = "Option::is_none")]
    proven_bits: Option<usize>,
    /// The workload file.
    toml: String,
    #[serde(skip)]
    workload: Workload,
}

/// The measured figures. It serialises as `report.json`.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    version: u32,
    solc: &'static str,
    gas_price_gwei: f64,
    eth_price_usd: f64,
    rows: Vec<Row>,
    cheapest: Vec<Cheapest>,
    signatures: Vec<Comparison>,
    ablation: Vec<Ablation>,
    operation_costs: Vec<OperationCost>,
    quoted: Vec<Quoted>,
    workloads: Vec<Subject>,
    selection: Vec<Selection>,
    pub(crate) break_even: Vec<BreakEven>,
    groth16: Rival,
    worst_case: WorstCase,
    #[serde(skip)]
    floor_per_byte: Option<u32>,
}

impl Report {
    /// Measures everything. A workload without a committed proof is proved first.
    pub fn run(options: &ReportOptions, progress: &dyn Progress) -> Result<Self, Error> {
        let builds = Builds::new(Solc::new(options.solc.as_deref()), None);
        let names: Vec<_> = options.workloads.iter().map(|w| w.name().to_lowercase()).collect();
        if names.is_empty() || crate::distinct(&names).len() < names.len() {
            return Err(Error::input("give at least one workload, and each a name of its own"));
        }
        // Find out what would fail before the long work of proving.
        if let Some(url) = &options.rpc_url {
            external::connect(url)?;
        }
        for workload in &options.workloads {
            check_instance(workload, options.instance.as_ref())?;
            builds.check(&verifier(workload, Arithmetic::precompiles().set())?)?;
        }
        let case = |workload: &Workload| {
            let proved = |source: &Workload| {
                Ok(Case {
                    is_example: false,
                    ..Case::new(workload, &[progress.prove(source, 0)?], None)
                })
            };
            match (workload.air().and(options.instance.clone()), &committed_proofs(workload)[..]) {
                (Some(instance), _) => {
                    proved(&workload.clone().with_example(move |_| instance.clone()))
                }
                (None, []) => proved(workload),
                (None, proofs) => Ok(Case::new(workload, proofs, committed_many_points(workload))),
            }
        };
        let cases = options.workloads.iter().map(case).collect::<Result<Vec<_>, Error>>()?;
        Self::measure(&builds, &cases, options, progress)
    }

    pub(crate) fn measure(
        builds: &Builds,
        cases: &[Case],
        options: &ReportOptions,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        let mut builds_wanted = Vec::new();
        let mut steps_wanted = Vec::new();
        for case in cases {
            builds_wanted.extend(arms(&case.workload)?.into_iter().map(|arm| (case, arm)));
            if options.ablate_all || BuiltIn::of(&case.workload).is_some_and(|row| row.ablation) {
                steps_wanted.extend((0..STEPS.len()).map(|step| (case, step)));
            }
        }
        let (done, total) = (AtomicUsize::new(0), builds_wanted.len() + steps_wanted.len());
        let tick = || progress.step("measuring", done.fetch_add(1, Ordering::Relaxed) + 1, total);
        progress.step("measuring", 0, total);

        let row =
            |(case, arm): &(&Case, _)| Row::measure(builds, case, arm, options).inspect(|_| tick());
        let mut rows: Vec<_> = builds_wanted.par_iter().map(row).collect::<Result<_, _>>()?;
        let step = |&(case, step): &(&Case, usize)| {
            let name = case.workload.name();
            let software = rows.iter().find(|row| row.workload == name).expect("it comes first");
            let cumulative = match options.ablate_all {
                true => name == cases[0].workload.name(),
                false => name == BUILT_IN[0].name,
            };
            Ablation::measure(builds, case, step, cumulative, software.measured.execution_gas)
                .inspect(|_| tick())
        };
        let ablation = steps_wanted.par_iter().map(step).collect::<Result<_, _>>()?;
        let compare = |case| Comparison::measure(builds, case, &rows).transpose();
        let signatures: Vec<_> = cases.par_iter().filter_map(compare).collect::<Result<_, _>>()?;
        let select = |case: &Case| {
            let each = BuiltIn::of(&case.workload).map(|entry| entry.necessity);
            let each = options.ablate_all.then_some(true).or(each)?;
            Some(Selection::measure(builds, case, &rows, each))
        };
        let selection = cases.par_iter().filter_map(select).collect::<Result<_, _>>()?;
        let largest = signatures::sizes(&signatures).pop().map(|size| &*size.workload);
        let leading = crate::distinct(largest.into_iter().chain([cases[0].workload.name()]));
        let floored = |&fork: &Hardfork| rows[0].measured.floor_gas.on(fork) > 0;
        let curves = leading
            .iter()
            .flat_map(|name| FORKS.into_iter().filter(floored).map(move |fork| (name, fork)));
        let break_even = Vec::from_iter(curves)
            .into_par_iter()
            .map(|(name, fork)| BreakEven::measure(builds, &rows, name, fork));
        let break_even = break_even.collect::<Result<_, _>>()?;
        if let Some(url) = &options.rpc_url {
            let (client, total) = (external::connect(url)?, rows.len());
            progress.step("sending", 0, total);
            for (row, done) in rows.iter_mut().zip(1..) {
                row.replay_on(&client)?;
                progress.step("sending", done, total);
            }
        }

        let workloads: Vec<_> = cases.iter().map(|case| &case.workload).collect();
        let built_in: Vec<_> =
            workloads.iter().filter_map(|w| Some(BuiltIn::of(w)?.name)).collect();
        let subject = |workload: &&Workload| Subject {
            name: workload.name().to_owned(),
            description: workload.description().to_owned(),
            proven_bits: workload.security().proven,
            toml: workload.to_toml(),
            workload: (*workload).clone(),
        };
        Ok(Self {
            version: FORMAT_VERSION,
            solc: SOLC_VERSION,
            gas_price_gwei: options.gas_price_gwei,
            eth_price_usd: options.eth_price_usd,
            cheapest: cheapest::find(&workloads, &rows),
            rows,
            signatures,
            ablation,
            operation_costs: costs::measure(builds)?,
            quoted: QUOTED.iter().filter(|q| built_in.contains(&q.workload)).copied().collect(),
            workloads: workloads.iter().map(subject).collect(),
            selection,
            break_even,
            groth16: groth16::measure(builds)?,
            worst_case: WorstCase::recorded(),
            floor_per_byte: options.floor_per_byte,
        })
    }
}

/// Refuses an AIR that has nothing to prove, or an instance that does not meet it.
pub(crate) fn check_instance(
    workload: &Workload,
    instance: Option<&Instance>,
) -> Result<(), Error> {
    let refuse = |fault: String| Error::Input(format!("workload {}: {fault}", workload.name()));
    match (workload.air(), instance) {
        (Some(stark), Some(instance)) => stark.check(instance).map_err(|e| refuse(e.to_string())),
        (Some(stark), None) if !stark.has_example() => {
            Err(refuse("an AIR needs --trace, and --public if it has public values".to_owned()))
        }
        _ => Ok(()),
    }
}
