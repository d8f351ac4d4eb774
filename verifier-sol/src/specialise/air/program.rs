//! Orders tasks into steps on vectors, gives their results slots, and writes the bytes that
//! `Machine.sol` describes.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::fmt;

use extfield_prover::air::Stark;

use super::checks::Checks;
use super::tasks::{self, Kind, Task};
use crate::SourceError;

/// The most items of one call of a precompile.
const MAX_ITEMS: usize = 1024;
/// A slot's number has two bytes. That much memory costs half of a transaction's gas.
const MAX_SLOTS: usize = (1 << 16) - 1;
/// So many operations would cost more than a transaction's gas in any build.
const MAX_TASKS: usize = 1 << 18;
const MAX_BYTES: usize = 1 << 21;
const HEADER_BYTES: usize = 10;

pub struct Step {
    pub kind: Kind,
    /// The items of an operand.
    pub length: usize,
    pub results: usize,
    /// The first slot of the results.
    slot: usize,
    /// The first slot and the length of each run of each operand.
    pub runs: Vec<[usize; 2]>,
    constants: Vec<u32>,
}

pub struct Program {
    pub steps: Vec<Step>,
    pub slots: usize,
    /// The columns of the widest matrix.
    pub widest: usize,
    pub bytes: Vec<u8>,
}

impl Program {
    pub fn compile(stark: &Stark) -> Result<Self, SourceError> {
        let within = |what: &str, found: usize, most: usize| {
            let fault = || format!("its constraints need {found} {what}, and the limit is {most}");
            (found <= most).then_some(()).ok_or_else(|| SourceError::Unsupported(fault()))
        };
        let checks = Checks::of(stark);
        let tasks = tasks::lower(&checks);
        within("operations", tasks.len(), MAX_TASKS)?;
        let (steps, slots) = place(&tasks, &batch(&tasks), 1 + checks.inputs);
        within(
            "values at once",
            steps.iter().map(|step| step.length).fold(slots, usize::max),
            MAX_SLOTS,
        )?;
        let bytes = encode(&steps);
        within("bytes", bytes.len(), MAX_BYTES)?;
        let matrices = steps.iter().filter(|step| step.kind == Kind::Matrix);
        Ok(Self {
            widest: matrices.map(|step| step.length).fold(0, usize::max),
            steps,
            slots,
            bytes,
        })
    }
}

/// The tasks of each step. The task with the longest way to go picks the kind, and all tasks of
/// that kind that are ready go with it.
fn batch(tasks: &[Task]) -> Vec<Vec<usize>> {
    let makers = tasks
        .iter()
        .enumerate()
        .flat_map(|(i, task)| task.results.clone().map(move |value| (value, i)));
    let makers: HashMap<_, _> = makers.collect();
    let (mut users, mut waiting) = (vec![Vec::new(); tasks.len()], vec![0; tasks.len()]);
    let mut ways = vec![0_usize; tasks.len()];
    for (index, task) in tasks.iter().enumerate().rev() {
        for &maker in task.operands.iter().filter_map(|operand| makers.get(operand)) {
            users[maker].push(index);
            waiting[index] += 1;
            ways[maker] = ways[maker].max(ways[index] + 1);
        }
    }

    let mut ready: [BTreeMap<_, usize>; Kind::ALL.len()] = Default::default();
    let mut fresh: Vec<_> = (0..tasks.len()).filter(|&task| waiting[task] == 0).collect();
    let mut batches = Vec::new();
    loop {
        for task in fresh.drain(..) {
            ready[tasks[task].kind as usize].insert((Reverse(ways[task]), task), task);
        }
        let queues = ready.iter_mut().filter(|queue| !queue.is_empty());
        let Some(queue) = queues.min_by_key(|queue| queue.keys().next().copied()) else {
            return batches;
        };
        let mut batch = Vec::from_iter(queue.pop_first().map(|(_, task)| task));
        if tasks[batch[0]].kind.is_elementwise() {
            batch.extend(
                std::iter::from_fn(|| queue.pop_first()).take(MAX_ITEMS - 1).map(|(_, task)| task),
            );
        }
        for &user in batch.iter().flat_map(|&task| &users[task]) {
            waiting[user] -= 1;
            fresh.extend((waiting[user] == 0).then_some(user));
        }
        batch.sort_unstable();
        batches.push(batch);
    }
}

/// The steps with their slots, and how many slots they need. A step's results are kept together,
/// until the last of them has been read.
fn place(tasks: &[Task], batches: &[Vec<usize>], inputs: usize) -> (Vec<Step>, usize) {
    let mut last_reader = HashMap::new();
    for (step, batch) in batches.iter().enumerate() {
        last_reader.extend(
            batch.iter().flat_map(|&task| &tasks[task].operands).map(|&value| (value, step)),
        );
    }
    let mut slots: HashMap<_, _> = (0..inputs).map(|input| (input, input)).collect();
    // From each first slot in use, to the end of its results and their last reader.
    let mut taken: BTreeMap<usize, [usize; 2]> = BTreeMap::new();
    let (mut steps, mut most) = (Vec::new(), inputs);
    for (index, batch) in batches.iter().enumerate() {
        let operands =
            |task: usize| Vec::from_iter(tasks[task].operands.iter().map(|value| slots[value]));
        let batch = chains(batch, operands);
        let first = &tasks[batch[0]];
        let (vectors, constants) = match first.kind {
            Kind::Matrix => {
                // In the order of the slots, equal matrices have equal bytes.
                let (columns, mut order) =
                    (operands(batch[0]), Vec::from_iter(0..first.operands.len()));
                order.sort_by_key(|&column| columns[column]);
                let rows = first.constants.chunks(order.len());
                let constants =
                    rows.flat_map(|row| order.iter().map(|&column| row[column])).collect();
                (vec![order.iter().map(|&column| columns[column]).collect()], constants)
            }
            Kind::Horner | Kind::Result => (vec![operands(batch[0])], Vec::new()),
            _ => {
                let vector = |i: usize| {
                    Vec::from_iter(batch.iter().map(|&task| slots[&tasks[task].operands[i]]))
                };
                let constants =
                    batch.iter().flat_map(|&task| tasks[task].constants.iter().copied());
                ((0..first.operands.len()).map(vector).collect(), constants.collect())
            }
        };

        // A step copies its operands before it writes.
        taken.retain(|_, &mut [_, reader]| reader > index);
        let results: Vec<_> = batch.iter().flat_map(|&task| tasks[task].results.clone()).collect();
        let mut slot = inputs;
        for (&start, &[end, _]) in &taken {
            if slot + results.len() <= start {
                break;
            }
            slot = end;
        }
        if let Some(&reader) = results.iter().filter_map(|value| last_reader.get(value)).max() {
            taken.insert(slot, [slot + results.len(), reader]);
        }
        most = most.max(slot + results.len());
        slots.extend(results.iter().copied().zip(slot..));

        let runs = vectors.iter().flat_map(|vector| vector.chunk_by(|a, b| a + 1 == *b));
        let runs = runs.map(|run| [run[0], run.len()]).collect();
        steps.push(Step {
            kind: first.kind,
            length: vectors[0].len(),
            results: results.len(),
            slot,
            runs,
            constants,
        });
    }
    (steps, most)
}

/// Puts tasks side by side whose operands are, so that one copy fetches them.
fn chains(batch: &[usize], operands: impl Fn(usize) -> Vec<usize>) -> Vec<usize> {
    let mut left: HashMap<_, Vec<_>> = HashMap::new();
    batch.iter().rev().for_each(|&task| left.entry(operands(task)).or_default().push(task));
    let has = |left: &HashMap<_, Vec<usize>>, slots: &Vec<usize>| {
        left.get(slots).is_some_and(|tasks| !tasks.is_empty())
    };
    // All operands advance, or else one of them.
    let neighbours = |slots: &[usize], by: isize| {
        let moved = |mask: usize| {
            slots
                .iter()
                .enumerate()
                .map(|(i, slot)| slot.wrapping_add_signed(by * (mask >> i.min(1) & 1) as isize))
                .collect()
        };
        [3, 2, 1]
            .into_iter()
            .map(moved)
            .filter(|other: &Vec<usize>| other != slots)
            .collect::<Vec<_>>()
    };
    let mut order = Vec::new();
    for &task in batch {
        while has(&left, &operands(task)) {
            let mut slots = operands(task);
            while let Some(before) =
                neighbours(&slots, -1).into_iter().take(1).find(|other| has(&left, other))
            {
                slots = before;
            }
            let mut next = Some(slots);
            while let Some(slots) = next {
                order.extend(left.get_mut(&slots).and_then(Vec::pop));
                next = neighbours(&slots, 1).into_iter().find(|other| has(&left, other));
            }
        }
    }
    order
}

fn encode(steps: &[Step]) -> Vec<u8> {
    let step_bytes: usize = steps.iter().map(|step| HEADER_BYTES + 4 * step.runs.len()).sum();
    let (mut bytes, mut constants, mut places) = (Vec::new(), Vec::new(), HashMap::new());
    for step in steps {
        let place = *places.entry(&step.constants).or_insert_with(|| {
            constants.extend(step.constants.iter().flat_map(|constant| constant.to_be_bytes()));
            step_bytes + constants.len() - 4 * step.constants.len()
        });
        let header = [
            (step.kind as usize, 1),
            (step.length, 2),
            (step.slot, 2),
            (step.results, 2),
            (place, 3),
        ];
        for (number, size) in header.into_iter().chain(step.runs.iter().flatten().map(|&n| (n, 2)))
        {
            bytes.extend(&(number as u32).to_be_bytes()[4 - size..]);
        }
    }
    [bytes, constants].concat()
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { kind, length, results, slot, runs, .. } = self;
        write!(
            f,
            "{} of {length} items in {} runs, {results} results from slot {slot}",
            kind.name(),
            runs.len()
        )
    }
}
