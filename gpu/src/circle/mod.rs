//! The stages of a Circle STARK. The trace goes up once, and only what the proof holds comes back.

mod matrix;

use extfield_prover::ProveError;
use extfield_prover::circle::stages::{Answer, Deep, Qm31, Request, Stages, Trace, powers};
use extfield_prover::circle::{Constants, Parameters, Stark};
use extfield_prover::engine::{Digest, Tick};

use self::matrix::{Domain, Matrix};
use crate::Gpu;
use crate::batch::Batch;
use crate::error::Result;
use crate::hashing::Hashing;
use crate::merkle::MerkleTree;
use crate::prime::Prime;
use crate::shader::{Circle, Shader};

const PRIME: Prime = Prime::Mersenne31;
const DEGREE: usize = 4;
/// The words of a tree for each of its rows, at the longest digest.
const TREE_WORDS: usize = 16;

pub(crate) struct OnDevice {
    gpu: Gpu,
    parameters: Parameters,
    constants: Constants,
    /// The same for every matrix, so that a kernel finds one row's data in one buffer of each.
    part_rows: usize,
    /// Those of the trace, of the quotient and of the codewords.
    domains: [Domain; 3],
    /// Those of the trace, then of both chunks side by side.
    coefficients: Vec<Matrix>,
    codewords: Vec<Matrix>,
    trees: Vec<MerkleTree>,
}

fn numbers(words: &[u32]) -> impl Iterator<Item = usize> {
    words.iter().map(|&word| word as usize)
}

impl OnDevice {
    pub fn new(gpu: &Gpu, stark: &Stark) -> Result<Self> {
        let (p, constants, mut batch) = (stark.parameters(), stark.constants(), gpu.batch());
        let generators = batch.upload(constants.generators.as_flattened())?;
        let mut domain = |depth| Domain::new(&mut batch, depth, &generators);
        let (rows, doubled) = (domain(p.log_rows)?, domain(p.log_rows + 1)?);
        let extended = if p.log_inv_rate == 1 { doubled.clone() } else { domain(stark.depth())? };
        batch.submit();
        Ok(Self {
            part_rows: gpu.items_per_buffer(p.columns.max(TREE_WORDS))?,
            gpu: gpu.clone(),
            parameters: p.clone(),
            constants,
            domains: [rows, doubled, extended],
            coefficients: Vec::new(),
            codewords: Vec::new(),
            trees: Vec::new(),
        })
    }

    fn matrix(&self, batch: &Batch, rows: usize, width: usize) -> Result<Matrix> {
        Matrix::new(batch, rows, width, self.part_rows)
    }

    /// Frees what an earlier run made from this tree on.
    fn forget(&mut self, tree: usize) {
        self.coefficients.truncate(tree);
        self.codewords.truncate(tree);
        self.trees.truncate(tree);
    }

    fn hash(&mut self, batch: Batch, tree: usize, height: usize) -> Result<Digest> {
        let hashing = Hashing::keccak(self.parameters.digest_bytes);
        self.trees.truncate(tree);
        self.trees.push(self.codewords[tree].tree(batch, hashing, height)?);
        Ok(self.trees[tree].root())
    }

    fn commit(&mut self, mut batch: Batch, coefficients: Matrix) -> Result<Digest> {
        self.codewords.push(coefficients.extend(&mut batch, &self.domains[2], self.part_rows)?);
        self.coefficients.push(coefficients);
        self.hash(batch, self.trees.len(), 1)
    }

    /// The quotient's values, on twice the trace's rows.
    fn quotient(&self, batch: &mut Batch, public: &[u32], mixer: Qm31) -> Result<Matrix> {
        let (p, domain) = (&self.parameters, &self.domains[1]);
        let trace = match p.log_inv_rate {
            1 => self.codewords[0].clone(),
            _ => self.coefficients[0].extend(batch, domain, self.part_rows)?,
        };
        // The next row may lie in any buffer, and the constraints read only its start.
        let starts = Matrix::new(batch, domain.rows, 2, domain.rows)?;
        starts.fill(batch, (0, 2), &trace, (0, domain.rows));
        let powers = batch.upload(powers(mixer, p.columns + public.len()).as_flattened())?;
        let Constants { last_row_scale, generators, .. } = &self.constants;
        let known = [public, &[*last_row_scale], &generators[p.log_rows + 1]].concat();
        let values = self.matrix(batch, domain.rows, DEGREE)?;
        for ((row, rows), part) in trace.parts().zip(&values.parts) {
            let parameters = numbers(&known).chain([trace.part_rows, row, p.columns, p.log_rows]);
            let buffers = [&domain.twiddles, rows, &starts.parts[0], &powers, part];
            let kernel = Shader::Circle(Circle::Quotient);
            batch.run(kernel, trace.part_rows, &buffers, &Vec::from_iter(parameters));
        }
        Ok(values)
    }
}

impl Stages for OnDevice {
    fn commit_trace(&mut self, trace: &Trace, _: Tick) -> Result<Digest, ProveError> {
        self.forget(0);
        let (gpu, Parameters { log_rows, columns, .. }) =
            (self.gpu.clone(), self.parameters.clone());
        let mut batch = gpu.batch();
        let matrix = self.matrix(&batch, 1 << log_rows, columns)?;
        // Even rows go up one coset in bit-reversed order, and odd rows down the other.
        let row = |i: usize| {
            let even = (i >> 1).reverse_bits() >> (usize::BITS as usize - log_rows);
            let natural = if i & 1 == 0 { even } else { (1 << log_rows) - 1 - even };
            &trace.values[natural * columns..][..columns]
        };
        for (first, part) in matrix.parts() {
            batch.write(part, 0, &Vec::from_iter((first..first + matrix.part_rows).map(row)))?;
            batch.submit();
        }
        matrix.transform(&mut batch, &self.domains[0], log_rows, true);
        Ok(self.commit(batch, matrix)?)
    }

    fn commit_quotient(
        &mut self,
        public: &[u32],
        mixer: Qm31,
        _: Tick,
    ) -> Result<Digest, ProveError> {
        self.forget(1);
        let (gpu, log_rows) = (self.gpu.clone(), self.parameters.log_rows);
        let mut batch = gpu.batch();
        // Each half of the rows is the domain of one chunk.
        let halves = self.quotient(&mut batch, public, mixer)?;
        halves.transform(&mut batch, &self.domains[1], log_rows, true);
        let chunks = self.matrix(&batch, 1 << log_rows, 2 * DEGREE)?;
        for i in 0..2 {
            chunks.fill(&mut batch, (i * DEGREE, DEGREE), &halves, (i << log_rows, 1 << log_rows));
        }
        Ok(self.commit(batch, chunks)?)
    }

    fn evaluate(&self, points: [&[Qm31]; 2]) -> Result<[Vec<Qm31>; 3], ProveError> {
        let (mut batch, claims) = (self.gpu.batch(), [(0, 0), (0, 1), (1, 0)]);
        for (matrix, point) in claims {
            self.coefficients[matrix].evaluate(&mut batch, points[point])?;
        }
        let words = batch.finish()?;
        let mut values = words.as_chunks().0.iter().copied();
        Ok(claims
            .map(|(matrix, _)| values.by_ref().take(self.coefficients[matrix].width).collect()))
    }

    fn combine(&mut self, deep: &Deep) -> Result<Qm31, ProveError> {
        self.forget(2);
        let (p, domain, mut batch) = (&self.parameters, &self.domains[2], self.gpu.batch());
        let batches = deep.batches.iter();
        let batches = batches.flat_map(|b| [b.point[0], b.point[1], b.scale, b.slope, b.claim]);
        let constants = Vec::from_iter(batches.chain(deep.powers.iter().copied()));
        let constants = batch.upload(constants.as_flattened())?;
        let values = self.matrix(&batch, domain.rows, DEGREE)?;
        let rows = values.part_rows;
        let norms = self.gpu.buffer(2 * rows)?;
        for (i, (row, part)) in values.parts().enumerate() {
            let [trace, quotient] = [0, 1].map(|tree| &self.codewords[tree].parts[i]);
            let overlaps = self.gpu.buffer(DEGREE * rows)?;
            let buffers = [&domain.twiddles, &constants, trace, quotient, &norms, part, &overlaps];
            let parameters = |inverted| [rows, domain.rows + row, p.columns, p.log_rows, inverted];
            batch.run(Shader::Circle(Circle::Deep), rows, &buffers, &parameters(0));
            batch.invert(PRIME, &norms, rows, 2 * rows);
            batch.run(Shader::Circle(Circle::Deep), rows, &buffers, &parameters(1));
            batch.sum(PRIME, &overlaps, rows, DEGREE);
            batch.read(&overlaps, 0..DEGREE);
        }
        // The squares of the vanishing polynomial average a half, and 2^31 is 1.
        let (sums, scale) = (batch.finish()?, 1 << (32 - domain.rows.ilog2()));
        let lambda: Qm31 = std::array::from_fn(|i| {
            let sum = sums.iter().skip(i).step_by(DEGREE).map(|&sum| u64::from(sum)).sum();
            PRIME.mul(PRIME.reduce(sum), scale)
        });
        let mut batch = self.gpu.batch();
        for (row, part) in values.parts() {
            let parameters =
                Vec::from_iter(numbers(&lambda).chain([rows, domain.rows + row, p.log_rows]));
            batch.run(Shader::Circle(Circle::Lower), rows, &[&domain.twiddles, part], &parameters);
        }
        batch.submit();
        self.codewords.push(values);
        Ok(lambda)
    }

    fn commit_layer(&mut self, k: usize, _: Tick) -> Result<Digest, ProveError> {
        let gpu = self.gpu.clone();
        Ok(self.hash(gpu.batch(), 2 + k, 2)?)
    }

    fn fold(&mut self, k: usize, beta: Qm31) -> Result<(), ProveError> {
        self.forget(3 + k);
        let (values, mut batch) = (&self.codewords[2 + k], self.gpu.batch());
        let (folded, pairs) =
            (self.matrix(&batch, values.rows() / 2, DEGREE)?, values.part_rows / 2);
        for (row, part) in values.parts() {
            let (first, size) = (row / 2, folded.part_rows);
            let buffers = [&self.domains[2].inverses, part, &folded.parts[first / size]];
            let parameters = numbers(&beta).chain([pairs, folded.rows() + first, first % size]);
            batch.run(Shader::Circle(Circle::Fold), pairs, &buffers, &Vec::from_iter(parameters));
        }
        batch.submit();
        self.codewords.push(folded);
        Ok(())
    }

    fn open(&self, requests: &[Request]) -> Result<Vec<Answer>, ProveError> {
        let mut batch = self.gpu.batch();
        for Request { tree, rows, nodes } in requests {
            let Matrix { parts, part_rows, width } = &self.codewords[*tree];
            let places: Vec<_> =
                rows.iter().map(|row| (row / part_rows, row % part_rows)).collect();
            batch.gather(parts, &places, *width)?;
            self.trees.get(*tree).map_or(Ok(()), |tree| tree.request(&mut batch, nodes))?;
        }
        let words = batch.finish()?;
        let mut read = &words[..];
        let answer = |Request { tree, rows, nodes }: &Request| {
            let rows = read.split_off(..rows.len() * self.codewords[*tree].width);
            let nodes = self.trees.get(*tree).map(|tree| tree.collect(nodes, &mut read));
            (rows.expect("they were asked for").to_vec(), nodes.unwrap_or_default())
        };
        Ok(requests.iter().map(answer).collect())
    }
}
