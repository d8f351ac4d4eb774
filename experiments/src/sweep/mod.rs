//! The search for WHIR schedules: transaction gas against proving time.

pub(crate) mod fit;
mod model;
mod plot;
mod round;
mod search;
mod subject;

use std::time::Instant;

use extfield_node::Hardfork;
use extfield_prover::air::Instance;
use extfield_prover::whir::{Parameters, Schedule};
use extfield_prover::{Calibration, Field, Security, Workload};
use extfield_verifier_sol::build::{Artifact, Solc};
use extfield_verifier_sol::calldata;
use rayon::prelude::*;
use serde::Serialize;

use self::model::{GasModel, Tariff};
use self::round::Round;
use self::search::{Search, neighbours, pareto};
use self::subject::{Subject, constraints_file};
use crate::by_fork::fork_title;
use crate::report::builds::verifier;
use crate::report::{check_instance, rows};
use crate::table::grouped;
use crate::{Arithmetic, Contract, Error, Progress, Table};

/// The version of `sweep.json`.
const FORMAT_VERSION: u32 = 1;
/// Plonky3 sends the polynomial once at most this many variables remain.
const MAX_FINAL_VARIABLES: usize = 6;
/// How far the level of each error term may be raised, so that their sum meets the goal.
const MAX_LEVEL_MARGIN: usize = 5;
/// How far a term can fall short of the level that Plonky3 aims it at.
const MAX_TERM_SHORTFALL: usize = 2;
/// Less grinding than this takes no time worth saving.
const LEAST_POW_BITS: usize = 10;
/// From the cheapest point back, the next that is listed proves at least this many times as fast.
const LEAST_SPEED_UP: f64 = 1.5;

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
            max_pow_bits: 30,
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
        let (clock, tariff) = (Calibration::measure(), Tariff::of(goal.fork));
        let mut points = Vec::new();
        for arm in [Arithmetic::software(), Arithmetic::precompiles()] {
            let subject = Subject::new(goal.air.as_ref().and_then(Workload::air), &arm)?;
            let search = |base| candidates(goal, &base, (&subject, &arm), &tariff, &clock);
            let found = bases(goal).into_par_iter().map(search).collect::<Result<Vec<_>, _>>()?;
            let position = |point: &Point| (point.predicted.seconds, point.predicted.tx_gas as f64);
            let mut front = pareto(found.concat(), position, 1.0);
            // The fronts heed each term and not their sum, so the best that meets it may lie beside them.
            while let Some(cheapest) = front.last().filter(|_| goal.overall) {
                let (gas, model) =
                    (cheapest.predicted.tx_gas, GasModel::load(cheapest.parameters.field, &arm)?);
                let near = neighbours(&cheapest.parameters, goal.max_pow_bits).into_par_iter();
                let near = near
                    .filter_map(|one| point(goal, one, (&subject, &arm, &model), &tariff, &clock));
                front = pareto([front.clone(), near.collect()].concat(), position, 1.0);
                if front.last().is_none_or(|point| point.predicted.tx_gas == gas) {
                    break;
                }
            }
            let front = thin(front);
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
        Ok(Self { version: FORMAT_VERSION, variables, fork, points, air })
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
            let artifact = Artifact::obtain(&verifier(&workload, arm.set())?, solc)?;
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
        table.note(
            "Predicted figures are means over proofs. One proof's grinding time varies widely.",
        )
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

/// A front has hundreds of points, most of them a hair apart.
fn thin(mut front: Vec<Point>) -> Vec<Point> {
    front.reverse();
    front.dedup_by(|next, kept| next.predicted.seconds * LEAST_SPEED_UP > kept.predicted.seconds);
    front.reverse();
    front
}

/// Every choice but folds and rates.
fn bases(goal: &Goal) -> Vec<Parameters> {
    let mut bases = Vec::new();
    let levels = if goal.overall {
        goal.level + 1..=goal.level + MAX_LEVEL_MARGIN
    } else {
        goal.level..=goal.level + MAX_TERM_SHORTFALL
    };
    let most = goal.max_pow_bits.min(goal.level.saturating_sub(1));
    for (&field, level) in goal.fields.iter().flat_map(|f| levels.clone().map(move |l| (f, l))) {
        for pow_bits in LEAST_POW_BITS.min(most)..=most {
            let mut base = Parameters::new(field, goal.variables, &[], &[]);
            (base.security_level, base.pow_bits) = (level, pow_bits);
            base.digest_bytes = goal.collision_bits.div_ceil(4).max(16);
            bases.push(base);
        }
    }
    bases
}

/// The good schedules of one base. The bill is the larger of two sums, so the search runs on each
/// of them and on mixtures.
fn candidates(
    goal: &Goal,
    base: &Parameters,
    (subject, arm): (&Subject, &Arithmetic),
    tariff: &Tariff,
    clock: &Calibration,
) -> Result<Vec<Point>, Error> {
    let model = GasModel::load(base.field, arm)?;
    let mixtures: &[f64] = if tariff.floor.per_byte > 0.0 { &[0.0, 0.5, 0.8, 1.0] } else { &[0.0] };
    let fronts = mixtures.iter().flat_map(|floor_share| {
        let cost = |round: &Round| {
            let bytes = round.bytes();
            let ordinary = model.execution_gas(&[*round]) + tariff.ordinary.per_byte * bytes;
            let floor = tariff.floor.per_byte * bytes;
            (ordinary + floor_share * (floor - ordinary), round.seconds(clock))
        };
        Search { base, level: goal.level, max_seconds: goal.max_seconds, cost: &cost }.front()
    });
    let point = |parameters| point(goal, parameters, (subject, arm, &model), tariff, clock);
    Ok(crate::distinct(fronts).into_iter().filter_map(point).collect())
}

/// The prediction for a schedule, if it meets the goal.
fn point(
    goal: &Goal,
    parameters: Parameters,
    (subject, arm, model): (&Subject, &Arithmetic, &GasModel),
    tariff: &Tariff,
    clock: &Calibration,
) -> Option<Point> {
    let schedule = Schedule::new(parameters.clone()).ok()?;
    let (security, seconds) = subject.under(&schedule, clock)?;
    let (execution_gas, bytes) = model.predict(subject, &Round::all(&schedule));
    let predicted = Figures {
        seconds,
        tx_gas: tariff.tx_gas(execution_gas, bytes) as u64,
        execution_gas: execution_gas as u64,
        calldata_bytes: model::calldata_bytes(bytes) as u64,
        runtime_bytes: None,
    };
    let (level, bound) = (goal.level as f64, goal.level.min(goal.collision_bits) as f64);
    let meets = predicted.seconds <= goal.max_seconds
        && security.per_term >= level
        && (!goal.overall || security.overall >= level && security.binding >= bound);
    let (name, arithmetic) = (String::new(), arm.name().to_owned());
    meets.then_some(Point { name, arithmetic, parameters, security, predicted, measured: None })
}
