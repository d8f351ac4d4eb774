//! Runs a straight-line program on sixteen rows at a time.

use super::lanes::{Carryless, Kernel, Lanes};
use crate::element::Element;

/// The rows that an instruction works on.
pub const TILE: usize = 16;

/// One value in each of those rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(64))]
pub struct Tile(pub [Element; TILE]);

/// One step. `to`, `a` and `b` are registers.
#[derive(Clone, Copy, Debug)]
pub enum Instruction {
    /// A column, with the round's variable set to the element `point`.
    Load {
        to: u32,
        column: u32,
        point: u32,
    },
    /// One of the program's constants.
    Constant {
        to: u32,
        index: u32,
    },
    Add {
        to: u32,
        a: u32,
        b: u32,
    },
    Mul {
        to: u32,
        a: u32,
        b: u32,
    },
    /// Adds `a` times one of the constants to the one accumulator, which is kept unreduced.
    Accumulate {
        a: u32,
        index: u32,
    },
    /// Empties the accumulator.
    Take {
        to: u32,
    },
    /// Adds `a` times the rows' weights to the sum for `point`.
    Output {
        a: u32,
        point: u32,
    },
}

/// Instructions with all that they refer to.
#[derive(Debug, Default)]
pub struct Program {
    pub instructions: Vec<Instruction>,
    pub constants: Vec<Element>,
    pub registers: usize,
}

/// Where the columns' values come from.
#[derive(Clone, Copy)]
pub enum Columns<'a> {
    /// Each value is a sum of table entries, selected by bits of the trace.
    Bits {
        /// Those that are read, each with `stride` columns. A column has a byte for each row.
        planes: &'a [[u8; TILE]],
        stride: usize,
        /// For each point, a table for each plane that is read.
        tables: &'a [Vec<[Element; 256]>],
    },
    /// The columns with the round's variable at 0 and at 1.
    Lines([&'a [Tile]; 2]),
}

impl Columns<'_> {
    #[inline(always)]
    fn load<L: Lanes>(self, l: L, column: usize, point: usize, out: &mut Tile) {
        match self {
            Self::Bits { planes, stride, tables } => {
                let mut values = [l.splat(Element::new(0)); TILE];
                for (index, table) in tables[point].iter().enumerate() {
                    let plane = &planes[index * stride + column];
                    for i in 0..TILE / L::WIDTH {
                        let mut entries = [Element::new(0); 4];
                        for lane in 0..L::WIDTH {
                            entries[lane] = table[usize::from(plane[i * L::WIDTH + lane])];
                        }
                        values[i] = l.add(values[i], l.load(&entries));
                    }
                }
                for (out, &value) in out.0.chunks_exact_mut(L::WIDTH).zip(&values) {
                    l.store(value, out);
                }
            }
            Self::Lines(ends) if point < 2 => *out = ends[point][column],
            Self::Lines([low, high]) => {
                let t = l.splat(Element::new(point as u128));
                for i in 0..TILE / L::WIDTH {
                    let at = i * L::WIDTH;
                    let (low, high) = (l.load(&low[column].0[at..]), l.load(&high[column].0[at..]));
                    l.store(l.add(low, l.mul(l.add(low, high), t)), &mut out.0[at..]);
                }
            }
        }
    }
}

impl Carryless {
    /// Runs `program` on one tile of rows, whose weights are `weights`, and adds its outputs to `sums`.
    pub(crate) fn execute(
        self,
        program: &Program,
        (columns, weights): (Columns, &[Element]),
        registers: &mut [Tile],
        sums: &mut [Tile],
    ) {
        self.run(Execute { program, columns, weights, registers, sums });
    }

    /// Writes every column's value at the first point.
    pub(crate) fn load_all(self, columns: Columns, out: &mut [Tile]) {
        self.run(LoadAll { columns, out });
    }
}

struct LoadAll<'a> {
    columns: Columns<'a>,
    out: &'a mut [Tile],
}

impl Kernel for LoadAll<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, l: L) {
        for (column, out) in self.out.iter_mut().enumerate() {
            self.columns.load(l, column, 0, out);
        }
    }
}

struct Execute<'a> {
    program: &'a Program,
    columns: Columns<'a>,
    weights: &'a [Element],
    registers: &'a mut [Tile],
    sums: &'a mut [Tile],
}

impl Kernel for Execute<'_> {
    type Output = ();

    #[inline(always)]
    fn run<L: Lanes>(self, l: L) {
        let Self { program, columns, weights, registers, sums } = self;
        if let Columns::Bits { planes, .. } = columns {
            // The program reads them in no order, so they are first brought into cache in one sweep.
            std::hint::black_box(planes.iter().step_by(4).fold(0, |all, plane| all | plane[0]));
        }
        let empty = [l.splat(Element::new(0)); 3];
        let mut accumulator = [empty; TILE];
        // Repeats a statement for each vector of a tile: its index, and its first lane.
        macro_rules! each {
            (|$i:ident, $at:ident| $statement:expr) => {
                for $i in 0..TILE / L::WIDTH {
                    let $at = $i * L::WIDTH;
                    $statement;
                }
            };
        }
        macro_rules! read {
            ($register:ident, $at:ident) => {
                l.load(&registers[$register as usize].0[$at..])
            };
        }
        macro_rules! write {
            ($register:ident, $at:ident, $value:expr) => {
                l.store($value, &mut registers[$register as usize].0[$at..])
            };
        }
        for &instruction in &program.instructions {
            match instruction {
                Instruction::Load { to, column, point } => {
                    columns.load(l, column as usize, point as usize, &mut registers[to as usize]);
                }
                Instruction::Constant { to, index } => {
                    registers[to as usize] = Tile([program.constants[index as usize]; TILE]);
                }
                Instruction::Add { to, a, b } => {
                    each!(|i, at| write!(to, at, l.add(read!(a, at), read!(b, at))));
                }
                Instruction::Mul { to, a, b } => {
                    each!(|i, at| write!(to, at, l.mul(read!(a, at), read!(b, at))));
                }
                Instruction::Accumulate { a, index } => {
                    let scale = l.splat(program.constants[index as usize]);
                    each!(|i, at| accumulator[i] = l.mul_add(accumulator[i], read!(a, at), scale));
                }
                Instruction::Take { to } => each!(|i, at| {
                    write!(to, at, l.reduce(accumulator[i]));
                    accumulator[i] = empty
                }),
                Instruction::Output { a, point } => each!(|i, at| {
                    let sum = &mut sums[point as usize].0[at..];
                    l.store(l.add(l.load(sum), l.mul(read!(a, at), l.load(&weights[at..]))), sum)
                }),
            }
        }
    }
}
