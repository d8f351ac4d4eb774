//! What the two sumchecks of an AIR's proof must end in, as one circuit. A point has its first
//! coordinate on the top bit of an index.

use std::ops::Range;

use extfield_air::{Node, Table};

use super::circuit::{Circuit, Gate, ONE, Wire, ZERO};
use crate::error::SourceError;

/// So many operations would cost more than a transaction's gas in any build.
const MAX_GATES: usize = 1 << 18;
/// A factor that fewer constraints in a row share is not worth a polynomial of its own.
const LEAST_SHARED: usize = 4;

/// The wires of the inputs, which are also their slots. The Solidity fills them.
pub struct Inputs {
    /// Whole bytes of bits.
    pub public: Range<Wire>,
    pub alpha: Wire,
    pub tau: Range<Wire>,
    /// Where the zerocheck ends.
    pub row: Range<Wire>,
    pub values: Range<Wire>,
    pub gamma: Wire,
    /// Where the reduction ends: a column, then a row.
    pub point: Range<Wire>,
}

pub struct Checks {
    pub circuit: Circuit,
    pub inputs: Inputs,
    /// The zerocheck's last claim, and the reduction's weight.
    pub outputs: [Wire; 2],
}

impl Checks {
    /// For a table of 2^`log_height` rows, among 2^`bit_variables` committed bits.
    pub fn of(table: &Table, log_height: usize, bit_variables: usize) -> Result<Self, SourceError> {
        let next = table.next_columns(false);
        let mut count = ONE + 1;
        let mut take = |len: usize| {
            count += len;
            count - len..count
        };
        let inputs = Inputs {
            public: take(table.public_values.next_multiple_of(8)),
            alpha: take(1).start,
            tau: take(log_height),
            row: take(log_height),
            values: take(table.width + next.len()),
            gamma: take(1).start,
            point: take(bit_variables),
        };
        let mut circuit = Circuit::new(count);
        let outputs = [
            zerocheck(&mut circuit, table, &next, &inputs)?,
            weight(&mut circuit, table.width, &next, &inputs),
        ];
        Ok(Self { circuit, inputs, outputs })
    }
}

fn check_size(c: &Circuit) -> Result<(), SourceError> {
    let fault = || format!("its constraints need more than {MAX_GATES} operations");
    (c.gates.len() <= MAX_GATES).then_some(()).ok_or_else(|| SourceError::Unsupported(fault()))
}

/// eq(τ, row) times the constraints, batched by α.
fn zerocheck(
    c: &mut Circuit,
    table: &Table,
    next: &[usize],
    inputs: &Inputs,
) -> Result<Wire, SourceError> {
    let row = Vec::from_iter(inputs.row.clone());
    let complements = Vec::from_iter(row.iter().map(|&x| c.add(ONE, x)));
    let (first_row, last_row) = (c.product(&complements), c.product(&row));
    let mut wires = Vec::with_capacity(table.nodes.len());
    for (&node, used) in table.nodes.iter().zip(table.used()) {
        let wire = match node {
            _ if !used => ZERO,
            Node::Constant(bit) => [ZERO, ONE][bit as usize],
            Node::Public(index) => inputs.public.start + index,
            Node::Main(column) => inputs.values.start + column,
            Node::MainNext(column) => {
                inputs.values.start + table.width + next.partition_point(|&other| other < column)
            }
            Node::Periodic(index) => periodic(c, &table.periodic[index], &row)?,
            Node::FirstRow => first_row,
            Node::LastRow => last_row,
            Node::Transition => c.add(ONE, last_row),
            Node::Neg(a) => wires[a],
            Node::Add(a, b) | Node::Sub(a, b) => c.add(wires[a], wires[b]),
            Node::Mul(a, b) => c.mul(wires[a], wires[b]),
            Node::Preprocessed(_) | Node::PreprocessedNext(_) => {
                unreachable!("an AIR over bits has no preprocessed columns")
            }
        };
        wires.push(wire);
        check_size(c)?;
    }
    let constraints = Vec::from_iter(table.constraints.iter().map(|&node| wires[node]));
    let batched = batch(c, &constraints, inputs.alpha);
    let rows = equality(c, &Vec::from_iter(inputs.tau.clone()), &row);
    Ok(c.mul(rows, batched))
}

/// Horner's rule over `terms`. A factor that many in a row share, such as a selector, is taken out.
fn batch(c: &mut Circuit, mut terms: &[Wire], alpha: Wire) -> Wire {
    // The sum so far is the highest coefficient of what follows it.
    let mut plain = Vec::new();
    while let Some(&first) = terms.first() {
        let cofactors = |factor: Wire| {
            let cofactor = |&term: &Wire| match c.gates[term] {
                Gate::Product([a, b]) if a == factor => Some(b),
                Gate::Product([a, b]) if b == factor => Some(a),
                _ => None,
            };
            (factor, Vec::from_iter(terms.iter().map_while(cofactor)))
        };
        let shared = match c.gates[first] {
            Gate::Product(pair) => pair.map(cofactors).into_iter().max_by_key(|run| run.1.len()),
            _ => None,
        };
        let Some((factor, run)) = shared.filter(|(_, run)| run.len() >= LEAST_SHARED) else {
            plain.push(first);
            terms = &terms[1..];
            continue;
        };
        let (before, shift) = (c.horner(&plain, alpha), c.power(alpha, run.len()));
        let (before, inner) = (c.mul(before, shift), batch(c, &run, alpha));
        plain = vec![c.mul_add(factor, inner, before)];
        terms = &terms[run.len()..];
    }
    c.horner(&plain, alpha)
}

/// The column that repeats `bits`, at `row`. Equal stretches share their gates.
fn periodic(c: &mut Circuit, bits: &[u32], row: &[Wire]) -> Result<Wire, SourceError> {
    let mut wires = Vec::from_iter(bits.iter().map(|&bit| [ZERO, ONE][bit as usize]));
    for &x in row.iter().rev().take(bits.len().ilog2() as usize) {
        let fold = |pair: &[Wire]| check_size(c).map(|()| c.line(pair[0], pair[1], x));
        wires = wires.chunks(2).map(fold).collect::<Result<_, _>>()?;
    }
    Ok(wires[0])
}

/// 1 + x + y for each coordinate: whether the two bits are equal.
fn agreements(c: &mut Circuit, x: &[Wire], y: &[Wire]) -> Vec<Wire> {
    let agree = |(&x, &y): (&Wire, &Wire)| {
        let sum = c.add(x, y);
        c.add(ONE, sum)
    };
    x.iter().zip(y).map(agree).collect()
}

fn equality(c: &mut Circuit, x: &[Wire], y: &[Wire]) -> Wire {
    let factors = agreements(c, x, y);
    c.product(&factors)
}

/// 1 where the corners x and y are the same, and 1 where y is the row after x or both are the last.
fn same_and_next(c: &mut Circuit, x: &[Wire], y: &[Wire]) -> [Wire; 2] {
    let both = Vec::from_iter(x.iter().zip(y).map(|(&x, &y)| c.mul(x, y)));
    let (mut same, mut next) = (ONE, ZERO);
    for (i, agree) in agreements(c, x, y).into_iter().enumerate() {
        let (only_x, only_y) = (c.add(x[i], both[i]), c.add(y[i], both[i]));
        let carried = c.mul(next, only_x);
        next = c.mul_add(same, only_y, carried);
        same = c.mul(same, agree);
    }
    let last = c.product(&both);
    [same, c.add(next, last)]
}

/// The sum of γ^i times the corner of the i-th of `indices`, which ascend.
fn corners(c: &mut Circuit, point: &[Wire], indices: &[usize], gamma: Wire) -> Wire {
    match (point, indices) {
        (_, []) => ZERO,
        ([], _) => ONE,
        ([x, rest @ ..], _) => {
            let lower = indices.partition_point(|index| index >> rest.len() & 1 == 0);
            let (low, high) = indices.split_at(lower);
            let (low, high) = (corners(c, rest, low, gamma), corners(c, rest, high, gamma));
            let shift = c.power(gamma, lower);
            let high = c.mul(shift, high);
            c.line(low, high, *x)
        }
    }
}

/// The weight under which the trace's bits add up to the batch of the columns' values.
fn weight(c: &mut Circuit, width: usize, next: &[usize], inputs: &Inputs) -> Wire {
    let point = Vec::from_iter(inputs.point.clone());
    let (column, row) = point.split_at(point.len() - inputs.row.len());
    let [same_row, next_row] = same_and_next(c, &Vec::from_iter(inputs.row.clone()), row);
    let all = corners(c, column, &Vec::from_iter(0..width), inputs.gamma);
    let (read_next, shift) = (corners(c, column, next, inputs.gamma), c.power(inputs.gamma, width));
    let (current, read_next) = (c.mul(same_row, all), c.mul(shift, read_next));
    c.mul_add(next_row, read_next, current)
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::specialise::binary::program::{Kind, Program};

    const LOG_HEIGHT: usize = 4;
    const COLUMN_BITS: usize = 5;

    /// The compiler works in any field of characteristic two. This is GF(2^16).
    fn mul(a: u16, b: u16) -> u16 {
        let double = |x: u16| (x << 1) ^ ((x >> 15) * 0x2d);
        (0..16).rev().fold(0, |sum, bit| double(sum) ^ (a * (b >> bit & 1)))
    }

    fn corner(point: &[u16], index: usize) -> u16 {
        let factor = |(bit, &x): (usize, &u16)| x ^ u16::from(index >> bit & 1 == 0);
        point.iter().rev().enumerate().map(factor).fold(1, mul)
    }

    /// What `Machine.sol` does.
    fn run(program: &[u8], mut slots: Vec<u16>) -> Vec<u16> {
        for step in program.chunks(7) {
            let [count, a, b] =
                [1, 3, 5].map(|i| usize::from(step[i]) << 8 | usize::from(step[i + 1]));
            let kind = Kind::ALL[usize::from(step[0])];
            if kind == Kind::Evaluate {
                let x = slots[b];
                let value = slots.drain(a..).rfold(0, |sum, term| mul(sum, x) ^ term);
                slots.push(value);
                continue;
            }
            let results = Vec::from_iter((0..count).map(|i| match kind {
                Kind::Sum => slots[a + i] ^ slots[b + i],
                Kind::Each => mul(slots[a + i], slots[b + i]),
                Kind::Shift => slots[a + i] ^ slots[b],
                Kind::Scale => mul(slots[a + i], slots[b]),
                _ => slots[a + count - 1 - i],
            }));
            slots.extend(results);
        }
        slots
    }

    /// Any nodes, and constraints in runs that share no factor, one, or two.
    fn random_table(rng: &mut ChaCha8Rng) -> Table {
        let width = rng.random_range(1..=1 << COLUMN_BITS);
        let mut nodes =
            vec![Node::Constant(0), Node::Constant(1), Node::Public(2), Node::Periodic(0)];
        nodes.extend([Node::FirstRow, Node::LastRow, Node::Transition]);
        nodes.extend((0..width).map(Node::Main));
        nodes.extend((0..width).filter(|_| rng.random_ratio(2, 3)).map(Node::MainNext));
        let mut constraints = Vec::new();
        for _ in 0..rng.random_range(1..12) {
            let (known, count) = (nodes.len(), rng.random_range(1..9));
            let [a, b, inner, outer] = [(); 4].map(|()| rng.random_range(0..known));
            let (form, factors) = (rng.random_range(0..4), rng.random_range(0..3));
            for (a, b) in (0..count).map(|i| ((a + i) % known, (b + i) % known)) {
                nodes.push([Node::Add(a, b), Node::Sub(a, b), Node::Mul(a, b), Node::Neg(a)][form]);
                for factor in [inner, outer].into_iter().take(factors) {
                    nodes.push(Node::Mul(factor, nodes.len() - 1));
                }
                constraints.push(nodes.len() - 1);
            }
        }
        let period = 1 << rng.random_range(0..=LOG_HEIGHT);
        Table {
            name: String::new(),
            width,
            public_values: 3,
            nodes,
            constraints,
            lookups: Vec::new(),
            periodic: vec![(0..period).map(|_| rng.random_range(0..2)).collect()],
            preprocessed: Vec::new(),
        }
    }

    /// Both outputs by their definitions, with a sum over the rows for each multilinear.
    fn defined(table: &Table, inputs: &Inputs, slots: &[u16]) -> [u16; 2] {
        let (next, last) = (table.next_columns(false), (1 << LOG_HEIGHT) - 1);
        let over_rows = |cell: &dyn Fn(usize) -> u16| {
            (0..=last).fold(0, |sum, y| sum ^ mul(corner(&slots[inputs.row.clone()], y), cell(y)))
        };
        let (columns, mut values) = (&slots[inputs.values.clone()], Vec::<u16>::new());
        for &node in &table.nodes {
            values.push(match node {
                Node::Constant(bit) => bit as u16,
                Node::Public(i) => slots[inputs.public.start + i],
                Node::Main(i) => columns[i],
                Node::MainNext(i) => columns[table.width + next.binary_search(&i).unwrap()],
                Node::Periodic(i) => {
                    over_rows(&|y| table.periodic[i][y % table.periodic[i].len()] as u16)
                }
                Node::FirstRow => over_rows(&|y| u16::from(y == 0)),
                Node::LastRow => over_rows(&|y| u16::from(y == last)),
                Node::Transition => over_rows(&|y| u16::from(y != last)),
                Node::Neg(a) => values[a],
                Node::Add(a, b) | Node::Sub(a, b) => values[a] ^ values[b],
                Node::Mul(a, b) => mul(values[a], values[b]),
                _ => unreachable!(),
            });
        }
        let batched = (table.constraints.iter())
            .fold(0, |sum, &node| mul(sum, slots[inputs.alpha]) ^ values[node]);
        let cell = |column: usize, step: usize| {
            let index = |y: usize| column << LOG_HEIGHT | (y + step).min(last);
            over_rows(&|y| corner(&slots[inputs.point.clone()], index(y)))
        };
        let cells = (0..table.width).map(|c| cell(c, 0)).chain(next.iter().map(|&c| cell(c, 1)));
        [
            mul(over_rows(&|y| corner(&slots[inputs.tau.clone()], y)), batched),
            cells.rfold(0, |sum, term| mul(sum, slots[inputs.gamma]) ^ term),
        ]
    }

    #[test]
    fn the_program_of_any_table_gives_the_defined_values() {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        for round in 0..200 {
            let table = random_table(rng);
            let Checks { circuit, inputs, outputs } =
                Checks::of(&table, LOG_HEIGHT, LOG_HEIGHT + COLUMN_BITS).unwrap();
            let program = Program::compile(&circuit.gates, &outputs).unwrap();
            let given = Vec::from_iter(
                [0, 1].into_iter().chain((2..inputs.point.end).map(|_| rng.random())),
            );
            let slots = run(&program.bytes(), given.clone());
            assert!(slots.len() <= program.slots);
            let found = outputs.map(|wire| slots[program.slot(wire)]);
            assert_eq!(found, defined(&table, &inputs, &given), "table {round}");
        }
    }

    #[test]
    fn a_column_without_a_pattern_is_refused_once_it_is_too_large() {
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut table = random_table(rng);
        table.constraints = vec![3];
        for (log_period, fault) in [(18, "values at once"), (21, "operations")] {
            table.periodic[0] = (0..1 << log_period).map(|_| rng.random_range(0..2)).collect();
            let program = Checks::of(&table, 21, 26)
                .and_then(|checks| Program::compile(&checks.circuit.gates, &checks.outputs));
            assert!(program.err().unwrap().to_string().contains(fault), "2^{log_period}");
        }
    }
}
