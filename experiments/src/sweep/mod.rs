//! The search for WHIR schedules: transaction gas against proving time.

pub(crate) mod fit;
mod front;
mod model;
mod plot;
mod round;
mod search;
mod subject;

use std::time::Instant;

use extfield_node::Hardfork;
use extfield_prover::air::Instance;
use extfield_prover::engine::MAX_WIDE_BITS;
use extfield_prover::whir::{Parameters, Schedule};
use extfield_prover::{Calibration, Field, Security, Workload};
use extfield_verifier_sol::build::Solc;
use extfield_verifier_sol::calldata;
use serde::Serialize;

use self::model::Tariff;
use self::subject::constraints_file;
use crate::by_fork::fork_title;
use crate::report::builds::verifier;
use crate::report::{check_instance, rows};
use crate::table::grouped;
use crate::{Arithmetic, Contract, Error, Progress, Table};

/// The version of `sweep.json`.
const FORMAT_VERSION: u32 = 1;
/// Plonky3 sends the polynomial once at most this many variables remain.
const MAX_FINAL_VARIABLES: usize = 6;

/// What the schedules must achieve, under the Johnson bound.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Goal {
    /// The polynomial has `2^variables` evaluations.
    pub variables: usize,
    /// Bits of security for each error term.
    pub level: usize,
    /// Whether the sum of all error terms must reach `level` too, and with it the binding, as far
    /// as the digests allow.
    pub overall: bool,
    /// Bits of security against Merkle collisions. The digests are the shortest that give them.
    pub collision_bits: usize,
    /// The fields to try.
    pub fields: Vec<Field>,
    /// The largest grinding budget to try.
    pub max_pow_bits: usize,
    /// The Keccak permutations a second to predict for, in place of this machine's.
    pub hash_rate: Option<f64>,
    /// The longest expected proving time.
    pub max_seconds: f64,
    /// Whose transaction gas counts.
    pub fork: Hardfork,
    air: Option<Workload>,
}

impl Goal {
    /// The size, the field and the security of an AIR's workload. The points are that AIR under
    /// other schedules, and [`Sweep::confirm`] proves `instance`.
    pub fn for_air(workload: &Workload, instance: Option<Instance>) -> Result<Self, Error> {
        let no_air = || Error::Input(format!("{} is not an AIR's workload", workload.name()));
        let stark = workload.air().ok_or_else(no_air)?;
        let mut air = workload.clone();
        if let Some(instance) = instance {
            check_instance(workload, Some(&instance))?;
            air = air.with_example(move |_| instance.clone());
        }
        Ok(Self {
            variables: stark.schedule().variables(),
            level: stark.security_level(),
            overall: true,
            collision_bits: stark.security_level(),
            fields: vec![stark.field()],
            air: Some(air),
            ..Self::default()
        })
    }
}

impl Default for Goal {
    /// The size and the security of `whir-ext5`, in KoalaBear's extensions, on Osaka.
    fn default() -> Self {
        let fields = Field::all().filter(|field| field.name().starts_with("koalabear"));
        Self {
            variables: 22,
            level: 100,
            overall: false,
            collision_bits: 80,
            fields: fields.collect(),
            max_pow_bits: MAX_WIDE_BITS,
            hash_rate: None,
            max_seconds: 600.0,
            fork: Hardfork::Osaka,
            air: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Figures {
    seconds: f64,
    tx_gas: u64,
    execution_gas: u64,
    calldata_bytes: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    runtime_bytes: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
struct Point {
    name: String,
    arithmetic: String,
    parameters: Parameters,
    security: Security,
    predicted: Figures,
    measured: Option<Figures>,
}

/// The Pareto fronts with and without precompiles. It serialises as `sweep.json`.
#[derive(Clone, Debug, Serialize)]
pub struct Sweep {
    version: u32,
    variables: usize,
    fork: Hardfork,
    hash_rate: f64,
    points: Vec<Point>,
    #[serde(skip)]
    air: Option<Workload>,
}

impl Sweep {
    /// Times the prover's kernels on this machine, then searches.
    pub fn search(goal: &Goal) -> Result<Self, Error> {
        if !(MAX_FINAL_VARIABLES + 1..=30).contains(&goal.variables) || goal.level == 0 {
            return Err(Error::input("a goal has 7 to 30 variables, and a level above zero"));
        }
        if goal.collision_bits > 128 {
            return Err(Error::input("a Keccak digest gives at most 128 bits against collisions"));
        }
        if goal.hash_rate.is_some_and(|rate| !(rate.is_finite() && rate > 0.0)) {
            return Err(Error::input("a hash rate is a number above zero"));
        }
        let (mut clock, tariff) = (Calibration::measure(), Tariff::of(goal.fork));
        let hash_rate = goal.hash_rate.unwrap_or(clock.permutations_per_second);
        clock.permutations_per_second = hash_rate;
        let mut points = Vec::new();
        for arm in [Arithmetic::software(), Arithmetic::precompiles()] {
            let front = front::find(goal, &arm, &tariff, &clock)?;
            let name = |number| format!("{}-{number}", arm.name());
            points.extend((1..).zip(front).map(|(n, point)| Point { name: name(n), ..point }));
        }
        if points.is_empty() {
            return Err(Error::Check(
                "no schedule meets this goal; allow a larger field, more grinding or more time"
                    .into(),
            ));
        }
        let Goal { variables, fork, air, .. } = goal.clone();
        Ok(Self { version: FORMAT_VERSION, variables, fork, hash_rate, points, air })
    }

    /// Proves, compiles and measures `count` points, spread evenly over both fronts.
    pub fn confirm(
        &mut self,
        count: usize,
        solc: &Solc,
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        self.air.iter().try_for_each(|air| check_instance(air, None))?;
        let (count, total) = (count.min(self.points.len()), self.points.len());
        for done in 0..count {
            progress.step("confirming", done, count);
            let point = &mut self.points[(2 * done + 1) * total / (2 * count)];
            let (workload, arm) =
                (point.workload(self.air.as_ref()), Arithmetic::load(&point.arithmetic)?);
            let artifact =
                extfield_verifier_sol::obtain_artifact(&verifier(&workload, arm.set())?, solc)?;
            let start = Instant::now();
            let call = calldata(&progress.prove(&workload, 0)?);
            let seconds = start.elapsed().as_secs_f64();
            let measured = rows::verify(&Contract::from(&artifact), &call, &arm)?;
            point.measured = Some(Figures {
                seconds,
                tx_gas: measured.tx_gas.on(self.fork),
                execution_gas: measured.execution_gas,
                calldata_bytes: call.len() as u64,
                runtime_bytes: Some(measured.runtime_bytes),
            });
        }
        progress.step("confirming", count, count);
        Ok(())
    }

    /// Each point as a workload of the point's name.
    pub fn workloads(&self) -> impl Iterator<Item = Workload> {
        self.points.iter().map(|point| point.workload(self.air.as_ref()))
    }

    /// The name and the bytes of the constraint file that an AIR's workloads need beside them.
    pub fn constraints(&self) -> Option<(String, Vec<u8>)> {
        let workload = self.air.as_ref()?;
        Some((constraints_file(workload), workload.air()?.constraints().encode()))
    }

    /// The points, each with its measurement below it if it has one.
    pub fn table(&self) -> Table {
        let mut table = Table::new(
            format!(
                "Cheapest schedules for {} variables on {}",
                self.variables,
                fork_title(self.fork)
            ),
            &["Point", "Field", "Folds", "Rates", "Figures"],
            &[
                "Per term",
                "Overall",
                "Binding",
                "PoW",
                "Seconds",
                "Calldata",
                "Execution",
                "Transaction",
                "Error",
            ],
        );
        let list =
            |items: &[usize]| items.iter().map(usize::to_string).collect::<Vec<_>>().join(",");
        let cells = |figures: Figures| {
            let gas = [figures.calldata_bytes, figures.execution_gas, figures.tx_gas].map(grouped);
            [format!("{:.2}", figures.seconds)].into_iter().chain(gas)
        };
        for Point { name, parameters: p, security, predicted, measured, .. } in &self.points {
            let pow = p.pow_bits.to_string();
            let [level, overall, binding] =
                [security.per_term, security.overall, security.binding].map(Security::rounded);
            let words = [
                name,
                p.field.name(),
                &list(&p.folds),
                &list(&p.log_inv_rates),
                "predicted",
                &level,
                &overall,
                &binding,
                &pow,
            ];
            table.row(words.map(str::to_owned).into_iter().chain(cells(*predicted)));
            if let Some(measured) = *measured {
                let error = 100.0 * (predicted.tx_gas as f64 / measured.tx_gas as f64 - 1.0);
                let words = [name, "", "", "", "measured", "", "", "", ""].map(str::to_owned);
                table
                    .row(words.into_iter().chain(cells(measured)).chain([format!("{error:+.1}%")]));
            }
        }
        table.note(format!(
            "Predicted figures are means over proofs, at {:.1} million hashes a second. One \
             proof's grinding time varies widely.",
            self.hash_rate / 1e6
        ))
    }
}

impl Point {
    fn workload(&self, air: Option<&Workload>) -> Workload {
        let (name, parameters) = (&self.name, self.parameters.clone());
        let workload = match air.and_then(|air| Some((air.air()?, constraints_file(air)))) {
            Some((stark, file)) => (stark.with_schedule(parameters))
                .and_then(|stark| Workload::from_air(name, stark.with_file(&file))),
            None => Schedule::new(parameters).and_then(|one| Workload::from_schedule(name, one)),
        };
        workload.expect("the search derived it")
    }
}
