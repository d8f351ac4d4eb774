//! Evaluates a circuit on whole columns, through the script kernel.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use extfield_kernels::{Isa, Modulus, Script, Slot};
use extfield_protocol::air::circuit::{Circuit, Form, Gate, Wire};
use extfield_protocol::field::{Element, Field, monomial};

/// The rows that one thread takes at a time.
const TASK: usize = 256;

/// Canonical values in planes: one for each coefficient, or only one in the base field.
pub(super) type Column<'a> = Vec<Cow<'a, [u32]>>;

/// The slots of one value's planes.
pub(super) type Value = Vec<Slot>;

/// Writes a script in terms of extension elements.
pub(super) struct Writer {
    field: Field,
    pub script: Script,
    taken: Slot,
}

impl Writer {
    pub fn new(field: Field, inputs: usize) -> Self {
        Self { field, script: Script::new(Modulus::new(field.prime()), inputs), taken: 0 }
    }

    /// The next inputs, as one value.
    pub fn input(&mut self, planes: usize) -> Value {
        self.taken += planes as Slot;
        (self.taken - planes as Slot..self.taken).collect()
    }

    /// A value times a base-field constant.
    pub fn scale(&mut self, value: &Value, factor: u32) -> Value {
        value.iter().map(|&slot| self.script.step(&[], &[(slot, factor)])).collect()
    }

    pub fn sum(&mut self, form: &Form, wires: &[Value]) -> Value {
        let planes = form.iter().map(|&(wire, _)| wires[wire].len()).fold(1, usize::max);
        let plane = |plane: usize| {
            let terms = form.iter().filter_map(|&(wire, c)| Some((*wires[wire].get(plane)?, c)));
            self.script.step(&[], &terms.collect::<Vec<_>>())
        };
        (0..planes).map(plane).collect()
    }

    /// The sum of values times constants of the extension field.
    pub fn weigh<'a>(&mut self, terms: impl IntoIterator<Item = (&'a Value, Element)>) -> Value {
        let field = self.field;
        let planes = |(value, weight): (&'a Value, Element)| {
            value.iter().enumerate().map(move |(i, &slot)| (slot, field.mul(weight, monomial(i))))
        };
        let terms: Vec<_> = terms.into_iter().flat_map(planes).collect();
        let plane =
            |k: usize| Vec::from_iter(terms.iter().map(|(slot, weight)| (*slot, weight[k])));
        (0..field.degree()).map(|k| self.script.step(&[], &plane(k))).collect()
    }

    /// The product divided by 2^32.
    pub fn product(&mut self, a: &Value, b: &Value) -> Value {
        let (degree, len) = (self.field.degree(), a.len() + b.len() - 1);
        let pairs = |k: usize| -> Vec<_> {
            (0..a.len().min(k + 1)).filter_map(|i| Some([a[i], *b.get(k - i)?])).collect()
        };
        let power = |k: usize| self.field.mul(monomial(degree - 1), monomial(k + 1 - degree));
        let powers: Vec<_> = (degree..len).map(power).collect();
        let high: Vec<_> = (degree..len).map(|k| self.script.step(&pairs(k), &[])).collect();
        let low = |k: usize| {
            let wrapped = high.iter().zip(&powers).map(|(&slot, power)| (slot, power[k]));
            self.script.step(&pairs(k), &wrapped.collect::<Vec<_>>())
        };
        (0..len.min(degree)).map(low).collect()
    }

    /// The wires that `wanted` needs. They, `one` and `inputs` are in Montgomery form.
    pub fn circuit(
        &mut self,
        circuit: &Circuit,
        wanted: impl IntoIterator<Item = Wire>,
        one: &Value,
        inputs: &[Value],
    ) -> Vec<Value> {
        let mut wires: Vec<Value> = Vec::new();
        for (gate, needed) in circuit.gates().iter().zip(circuit.needed(wanted)) {
            let value = match gate {
                _ if !needed => Value::new(),
                Gate::One => one.clone(),
                Gate::Input(index) => inputs[*index].clone(),
                Gate::Sum(form) => self.sum(form, &wires),
                Gate::Product(a, b) => self.product(&wires[*a], &wires[*b]),
                Gate::Horner(..) => unreachable!("only the verifier's circuits have this gate"),
            };
            wires.push(value);
        }
        wires
    }
}

/// Runs a script on `rows` rows, a part at a time, and gives what `digest` makes of each part.
pub(super) fn scan<T: Send>(
    script: &Script,
    inputs: &[&[u32]],
    rows: usize,
    digest: impl Fn(usize, &[&mut [u32]]) -> T + Sync,
) -> Vec<T> {
    let task = |first: usize| {
        let part = first..rows.min(first + TASK);
        let mut buffer = vec![0; part.len() * script.outputs.len()];
        let mut outputs: Vec<_> = buffer.chunks_mut(part.len()).collect();
        Isa::best().run_script(script, &parts(inputs, part), &mut outputs);
        digest(first, &outputs)
    };
    (0..rows).into_par_iter().step_by(TASK).map(task).collect()
}

/// For each list of constants, the sum over the rows of a script's outputs, as one element. The
/// constants are the first inputs. All lists visit a part while it is in cache.
pub(super) fn totals(
    field: Field,
    script: &Script,
    constants: &[Vec<u32>],
    inputs: &[&[u32]],
    rows: usize,
) -> Vec<Element> {
    let total = |plane: &[u32]| {
        (plane.iter().copied().map(u64::from).sum::<u64>() % u64::from(field.prime())) as u32
    };
    let task = |first: usize| {
        let part = first..rows.min(first + TASK);
        let mut buffer = vec![0; part.len() * script.outputs.len()];
        let mut outputs: Vec<_> = buffer.chunks_mut(part.len()).collect();
        let columns = parts(inputs, part);
        let sum = |constants: &Vec<u32>| -> Element {
            let inputs = Vec::from_iter(constants.chunks(1).chain(columns.iter().copied()));
            Isa::best().run_script(script, &inputs, &mut outputs);
            std::array::from_fn(|i| outputs.get(i).map_or(0, |plane| total(plane)))
        };
        Vec::from_iter(constants.iter().map(sum))
    };
    let add = |a: Vec<_>, b: Vec<_>| a.into_iter().zip(b).map(|(a, b)| field.add(a, b)).collect();
    (0..rows).into_par_iter().step_by(TASK).map(task).reduce_with(add).expect("there is a row")
}

/// Runs a script on `rows` rows, and gives each output whole.
pub(super) fn map(script: &Script, inputs: &[&[u32]], rows: usize) -> Vec<Vec<u32>> {
    const TASK: usize = 1 << 12;
    let mut outputs = vec![vec![0; rows]; script.outputs.len()];
    let mut chunks: Vec<_> = outputs.iter_mut().map(|output| output.chunks_mut(TASK)).collect();
    let next_task = |_| chunks.iter_mut().filter_map(Iterator::next).collect::<Vec<_>>();
    let tasks: Vec<_> = (0..rows.div_ceil(TASK)).map(next_task).collect();
    tasks.into_par_iter().enumerate().for_each(|(task, mut outputs)| {
        let part = task * TASK..rows.min((task + 1) * TASK);
        Isa::best().run_script(script, &parts(inputs, part), &mut outputs);
    });
    outputs
}

fn parts<'a>(inputs: &[&'a [u32]], rows: Range<usize>) -> Vec<&'a [u32]> {
    inputs
        .iter()
        .map(|&input| if input.len() == 1 { input } else { &input[rows.clone()] })
        .collect()
}

/// 2^32 mod p, the factor of the Montgomery form.
pub(super) fn radix(field: Field) -> u32 {
    Modulus::new(field.prime()).to_montgomery(1)
}

/// The planes of a column's first part, then of its second, and so on.
pub(super) fn cut<'a>(column: &'a Column, parts: usize) -> impl Iterator<Item = &'a [u32]> {
    let len = column[0].len() / parts;
    (0..parts).flat_map(move |part| column.iter().map(move |plane| &plane[part * len..][..len]))
}

pub(super) fn halves<'a>(column: &'a Column) -> impl Iterator<Item = &'a [u32]> {
    cut(column, 2)
}

pub(super) fn owned(planes: Vec<Vec<u32>>) -> Column<'static> {
    planes.into_iter().map(Cow::Owned).collect()
}

pub(super) fn planes(field: Field, elements: &[Element]) -> Vec<Vec<u32>> {
    (0..field.degree()).map(|plane| elements.iter().map(|e| e[plane]).collect()).collect()
}

pub(super) fn element(column: &Column, row: usize) -> Element {
    std::array::from_fn(|plane| column.get(plane).map_or(0, |plane| plane[row]))
}

/// A table's circuit on its columns.
pub(super) struct Rows<'a> {
    pub circuit: Circuit,
    /// The form of each node.
    pub forms: Vec<Form>,
    /// The circuit's inputs, all in the base field.
    pub columns: Vec<Column<'a>>,
    pub height: usize,
}

impl Rows<'_> {
    /// A script whose outputs are these nodes, canonical, and its inputs.
    pub fn script(&self, field: Field, nodes: &[usize]) -> (Script, Vec<&[u32]>) {
        let mut writer = Writer::new(field, 1 + self.columns.len());
        let mut input = || {
            let value = writer.input(1);
            writer.scale(&value, radix(field))
        };
        let (one, inputs) = (input(), Vec::from_iter(self.columns.iter().map(|_| input())));
        let forms = || nodes.iter().map(|&node| &self.forms[node]);
        let wires =
            writer.circuit(&self.circuit, forms().flatten().map(|term| term.0), &one, &inputs);
        let shrink = Modulus::new(field.prime()).montgomery_mul(1, 1);
        let output = |form| writer.sum(&self.circuit.scale(form, shrink), &wires)[0];
        writer.script.outputs = forms().map(output).collect();
        let columns = self.columns.iter().map(|column| &*column[0]);
        (writer.script, [&[1][..]].into_iter().chain(columns).collect())
    }
}
