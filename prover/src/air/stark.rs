//! Constraints with their heights and a schedule: all that a verifier is made from.

use std::fmt;
use std::sync::{Arc, OnceLock};

use super::messages::VERSION;
use super::{Constraints, Instance, Lookups, Stack, parameters};
use crate::engine::Cpu;
use crate::hash::keccak;
use crate::polynomial::Polynomial;
use crate::progress::Meter;
use crate::transcript::Transcript;
use crate::whir::conduct::Honest;
use crate::whir::rounds::Job;
use crate::whir::{Parameters, Schedule, Soundness};
use crate::wire::pack;
use crate::{Field, WorkloadError};

const MAX_LOG_HEIGHT: usize = 26;
/// A smaller polynomial would have fewer rows than queries.
const MIN_VARIABLES: usize = 8;
const MAX_VARIABLES: usize = 28;
/// Up to here, a verifier that holds the preprocessed columns is cheaper than a second opening.
const MAX_HELD_CELLS: usize = 1 << 14;

/// Gives the instance that a seed selects.
pub(super) type Example = Arc<dyn Fn(u64) -> Instance + Send + Sync>;

/// An AIR of a fixed size, with a checked schedule for the WHIR opening that its proofs end with.
#[derive(Clone)]
pub struct Stark {
    shape: Arc<Shape>,
    schedule: Schedule,
    preprocessed_commitment: Arc<OnceLock<[u8; 32]>>,
    pub(super) level: usize,
    /// The name of the constraint file in a workload file.
    pub(super) file: String,
    pub(super) example: Option<Example>,
}

/// What does not depend on the schedule.
pub(super) struct Shape {
    constraints: Constraints,
    digest: [u8; 32],
    log_heights: Vec<usize>,
    main: Stack,
    preprocessed: Stack,
    lookups: Option<Lookups>,
    pub variables: usize,
}

impl Shape {
    pub fn new(constraints: Constraints, heights: &[usize]) -> Result<Arc<Self>, WorkloadError> {
        let refuse = |fault: String| Err(WorkloadError::setting("heights", fault));
        let tables = constraints.tables();
        if heights.len() != tables.len() {
            return refuse(format!("needs {} entries, one for each table", tables.len()));
        }
        for (table, &height) in tables.iter().zip(heights) {
            let given = format!("has {height} for table {:?}", table.name);
            if !height.is_power_of_two() || !(2..=1 << MAX_LOG_HEIGHT).contains(&height) {
                return refuse(format!("{given}, not a power of two from 2 to 2^{MAX_LOG_HEIGHT}"));
            }
            if let Some(column) = table.preprocessed.iter().find(|column| column.len() != height) {
                return refuse(format!(
                    "{given}, whose preprocessed columns have {}",
                    column.len()
                ));
            }
            if let Some(column) = table.periodic.iter().find(|column| column.len() > height) {
                return refuse(format!("{given}, which has a period of {}", column.len()));
            }
        }
        let log_heights: Vec<_> = heights.iter().map(|height| height.ilog2() as usize).collect();
        let [main, preprocessed] = [false, true].map(|kind| Stack::new(tables, &log_heights, kind));
        let lookups = Lookups::new(tables, &log_heights);

        let blocks = lookups.iter().flat_map(|lookups| &lookups.blocks);
        let counts: u128 = blocks.map(|b| u128::from(b.tuple.weight) << b.log_height).sum();
        if counts >= constraints.field().prime().into() {
            return refuse(format!("allows {counts} lookups, which could add up to the prime"));
        }
        let opened = if preprocessed.cells > MAX_HELD_CELLS { preprocessed.cells } else { 0 };
        let variables = main.cells.max(opened).next_power_of_two().ilog2() as usize;
        if variables.max(lookups.as_ref().map_or(0, |lookups| lookups.variables)) > MAX_VARIABLES {
            return refuse(format!("gives more than 2^{MAX_VARIABLES} cells or lookups"));
        }
        let (digest, variables) = (constraints.digest(), variables.max(MIN_VARIABLES));
        Ok(Arc::new(Self {
            constraints,
            digest,
            log_heights,
            main,
            preprocessed,
            lookups,
            variables,
        }))
    }
}

impl Stark {
    /// Tables of these heights, with a schedule that gives `security_level` bits on every figure.
    pub fn new(
        constraints: Constraints,
        heights: &[usize],
        security_level: usize,
    ) -> Result<Self, WorkloadError> {
        Self::choose(Shape::new(constraints, heights)?, security_level)
    }

    pub(super) fn choose(shape: Arc<Shape>, level: usize) -> Result<Self, WorkloadError> {
        let refuse =
            |fault| WorkloadError::setting("security_level", format!("has {level}; {fault}"));
        if !(1..=128).contains(&level) {
            return Err(refuse("the range is 1 to 128"));
        }
        parameters::candidates(shape.constraints.field(), shape.variables, level)
            .find_map(|parameters| Self::with(shape.clone(), level, parameters).ok())
            .ok_or_else(|| refuse("no usual schedule reaches that; lower it, or give a `[schedule]` to see the figures"))
    }

    pub(super) fn with(
        shape: Arc<Shape>,
        level: usize,
        parameters: Parameters,
    ) -> Result<Self, WorkloadError> {
        let (field, variables) = (shape.constraints.field(), shape.variables);
        let Parameters { field: given_field, variables: given, soundness, .. } = parameters;
        if (given_field, given, soundness) != (field, variables, Soundness::Johnson) {
            let needed = format!("{variables} variables over {field:?}, under the Johnson bound");
            return Err(WorkloadError::Schedule(format!("these tables need {needed}")));
        }
        let stark = Self {
            shape,
            schedule: Schedule::new(parameters)?,
            preprocessed_commitment: Arc::default(),
            level,
            file: "constraints.json".to_owned(),
            example: None,
        };
        let security = stark.security();
        if security.binding < level as f64 {
            let fault =
                format!("it has {security}, and `security_level` asks {level} of each figure");
            return Err(WorkloadError::Schedule(fault));
        }
        Ok(stark)
    }

    /// The same with another schedule, which must reach the same security level.
    pub fn with_schedule(&self, parameters: Parameters) -> Result<Self, WorkloadError> {
        let stark = Self::with(self.shape.clone(), self.level, parameters)?;
        Ok(Self { file: self.file.clone(), example: self.example.clone(), ..stark })
    }

    /// The constraints.
    pub fn constraints(&self) -> &Constraints {
        &self.shape.constraints
    }

    /// The rows of each table.
    pub fn heights(&self) -> impl Iterator<Item = usize> {
        self.log_heights().iter().map(|log_height| 1 << log_height)
    }

    /// The schedule of the opening.
    pub fn schedule(&self) -> &Schedule {
        &self.schedule
    }

    pub(super) fn constraints_digest(&self) -> [u8; 32] {
        self.shape.digest
    }

    /// The transcript, once it has bound the statement.
    pub(super) fn transcript(&self) -> Transcript {
        let mut transcript =
            Transcript::new(VERSION, self.field().prime(), self.schedule.digest_bytes());
        transcript.observe(&self.statement_digest());
        transcript
    }

    /// The preprocessed columns, padded if they are committed to.
    pub(super) fn preprocessed_cells(&self) -> Vec<u32> {
        let (stack, tables) = (self.preprocessed(), self.constraints().tables());
        let len = if self.opens_preprocessed() { 1 << self.shape.variables } else { stack.cells };
        stack.fill(len, |table, row, column| tables[table].preprocessed[column][row])
    }

    pub(super) fn preprocessed_polynomial(&self) -> Polynomial {
        Polynomial::new(self.field(), self.shape.variables, self.preprocessed_cells())
    }
}

/// What the Solidity compiler and the experiments need to know.
#[doc(hidden)]
impl Stark {
    pub fn field(&self) -> Field {
        self.schedule.field()
    }

    pub fn security_level(&self) -> usize {
        self.level
    }

    pub fn log_heights(&self) -> &[usize] {
        &self.shape.log_heights
    }

    pub fn main(&self) -> &Stack {
        &self.shape.main
    }

    pub fn preprocessed(&self) -> &Stack {
        &self.shape.preprocessed
    }

    pub fn lookups(&self) -> Option<&Lookups> {
        self.shape.lookups.as_ref()
    }

    /// Whether the preprocessed columns are committed to. Otherwise the verifier holds them.
    pub fn opens_preprocessed(&self) -> bool {
        self.preprocessed().cells > MAX_HELD_CELLS
    }

    /// The stacks whose values a proof sends.
    pub fn opened(&self) -> impl Iterator<Item = &Stack> {
        [self.main()].into_iter().chain(self.opens_preprocessed().then(|| self.preprocessed()))
    }

    /// The zerocheck's rounds.
    pub fn rounds(&self) -> usize {
        let lookups = self.lookups().map_or(0, |lookups| lookups.variables);
        self.log_heights().iter().copied().fold(lookups, usize::max)
    }

    /// The degree of the zerocheck's rounds.
    pub fn round_degree(&self) -> usize {
        1 + self.constraints().degrees.iter().map(|degrees| degrees.most()).fold(0, usize::max)
    }

    /// The hash by which a proof binds the constraints, the heights and the schedule.
    pub fn statement_digest(&self) -> [u8; 32] {
        let heights = pack(&Vec::from_iter(self.heights().map(|height| height as u32)));
        let parts =
            [b"extfield/air", &self.shape.digest[..], &self.schedule.parameter_digest(), &heights];
        keccak(&parts.concat())
    }

    /// The commitment to the preprocessed columns, if they are opened. The first call makes it.
    pub fn preprocessed_commitment(&self) -> Option<[u8; 32]> {
        let commit = || {
            let (schedule, meter) = (&self.schedule, &Meter::new(None, 0));
            let job = Job { schedule, engine: &Cpu::default(), meter, conduct: &Honest };
            job.commitment(&self.preprocessed_polynomial()).expect("the processor does not fail")
        };
        // Not `get_or_init`: a thread that waits in it could be given its own task again by rayon.
        let cache = &self.preprocessed_commitment;
        self.opens_preprocessed().then(|| {
            let commitment = cache.get().copied().unwrap_or_else(commit);
            *cache.get_or_init(|| commitment)
        })
    }

    pub(crate) fn with_example(
        self,
        example: impl Fn(u64) -> Instance + Send + Sync + 'static,
    ) -> Self {
        Self { example: Some(Arc::new(example)), ..self }
    }

    /// The same, with another name for the constraint file.
    #[must_use]
    pub fn with_file(self, file: &str) -> Self {
        Self { file: file.to_owned(), ..self }
    }

    /// The mean proving time.
    pub fn expected_seconds(&self, speed: &crate::Calibration) -> f64 {
        crate::system::ProofSystem::seconds(self, speed, crate::Backend::Cpu).0
    }

    pub fn has_example(&self) -> bool {
        self.example.is_some()
    }

    pub fn example(&self, seed: u64) -> Option<Instance> {
        self.example.as_ref().map(|example| example(seed))
    }
}

impl fmt::Debug for Stark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Stark")
            .field("tables", &Vec::from_iter(self.constraints().widths().zip(self.heights())))
            .field("schedule", self.schedule.parameters())
            .finish_non_exhaustive()
    }
}
