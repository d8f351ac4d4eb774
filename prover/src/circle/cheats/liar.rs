//! A plain prover with a place for each [`Cheat`]. Plonky3's own has none, and asserts honesty.

use p3_circle::{CircleDomain, CircleEvaluations, Point};
use p3_commit::PolynomialSpace;
use p3_field::{BasedVectorSpace, Field, PrimeCharacteristicRing, PrimeField32, dot_product};
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;

use extfield_kernels::Hasher;
use extfield_plonky3::circle::trees::paths;
use extfield_protocol::circle::Stark;
use extfield_protocol::circle::fixed::{CHUNKS, DEGREE, EF, F, PRIME, VERSION};
use extfield_protocol::circle::messages::{Layer, Messages, observe_point, ood_points, pairs};
use extfield_protocol::digest::Digest;
use extfield_protocol::field::{Element, lift, lower};
use extfield_protocol::opening::{self, Opening};
use extfield_protocol::transcript::Transcript;
use extfield_protocol::wire::{left_aligned, pack_elements};
use extfield_protocol::{Proof, ProveError};

use super::lies::{Cheat, Claim, Place};
use crate::cpu::circle::chunks;

type Columns = CircleEvaluations<F, RowMajorMatrix<F>>;

/// One batch of the DEEP combination: a codeword, a point, and the values claimed there.
type Batch<'a> = (&'a RowMajorMatrix<F>, Point<EF>, Vec<EF>);

/// The proof that [`prove`](crate::prove) gives, but for at most one lie. Some lies need
/// particular queries, and use the attempt counter to get them.
pub fn prove(stark: &Stark, seed: u64, cheat: Option<Cheat>) -> Result<Proof, ProveError> {
    (0..=u8::MAX)
        .find_map(|attempt| Liar::new(stark, cheat, attempt).prove(seed))
        .map(|messages| messages.encode(stark))
        .ok_or_else(|| {
            ProveError::Input(format!("no attempt drew the queries that {cheat:?} needs"))
        })
}

struct Liar<'a> {
    stark: &'a Stark,
    cheat: Option<Cheat>,
    transcript: Transcript,
    messages: Messages,
    trees: Vec<Tree>,
    grinds: usize,
}

struct Tree {
    rows: Vec<Vec<u32>>,
    levels: Vec<Vec<Digest>>,
}

impl<'a> Liar<'a> {
    fn new(stark: &'a Stark, cheat: Option<Cheat>, attempt: u8) -> Self {
        let transcript = Transcript::new(VERSION, PRIME, stark.parameters().digest_bytes);
        let messages = Messages { attempt, ..Messages::default() };
        Self { stark, cheat, transcript, messages, trees: Vec::new(), grinds: 0 }
    }

    /// `None` if the queries do not suit the lie.
    fn prove(mut self, seed: u64) -> Option<Messages> {
        let p = self.stark.parameters();
        let (trace, public) = self.trace(seed);
        let columns = columns_on(CircleDomain::standard(p.log_rows), trace);
        let extended = self.extend(&columns);
        self.messages.trace_root = self.commit_columns(0, &[&extended]);
        self.messages.observe_statement(self.stark, &mut self.transcript);

        let mixer = self.draw();
        let chunks = self.quotient(&columns, &public, mixer);
        let codewords: Vec<_> = chunks.iter().map(|chunk| self.extend(chunk)).collect();
        self.messages.quotient_root = self.commit_columns(1, &[&codewords[0], &codewords[1]]);
        self.transcript.observe(&self.messages.quotient_root[..p.digest_bytes]);
        self.messages.ood_nonce = self.grind(p.ood_pow_bits);

        let [zeta, next, _] = ood_points(self.stark, self.draw())?;
        let batches = self.claim(vec![
            (&extended, zeta, columns.evaluate_at_point(zeta)),
            (&extended, next, columns.evaluate_at_point(next)),
            (&codewords[0], zeta, chunks[0].evaluate_at_point(zeta)),
            (&codewords[1], zeta, chunks[1].evaluate_at_point(zeta)),
        ]);
        self.messages.batch_nonce = self.grind(p.batch_pow_bits);
        let alpha = self.draw();
        let betas = self.fold(self.combine(&batches, alpha));
        self.messages.query_nonce = self.grind(p.query_pow_bits);
        self.open(&betas)
    }

    fn tells(&self, cheat: Cheat) -> bool {
        self.cheat == Some(cheat)
    }

    /// What a lie about `place` adds to a number there.
    fn excess(&self, place: Place) -> u32 {
        PRIME * u32::from(self.tells(Cheat::NonCanonical(place)))
    }

    fn draw(&mut self) -> EF {
        lift::<F, EF>(&self.transcript.element(DEGREE))
    }

    fn send(&mut self, values: &[EF], place: Place) -> Vec<Element> {
        let mut elements: Vec<_> = values.iter().copied().map(lower::<F, EF>).collect();
        elements[values.len() - 1][DEGREE - 1] += self.excess(place);
        self.transcript.observe(&pack_elements(&elements, DEGREE));
        elements
    }

    fn grind(&mut self, bits: usize) -> Option<u32> {
        if bits == 0 {
            return None;
        }
        self.transcript.flush();
        let (least, solves) =
            (self.excess(Place::Nonce(self.grinds)), !self.tells(Cheat::MissedWork(self.grinds)));
        let nonce =
            (least..).find(|&nonce| self.transcript.clone().accept_nonce(bits, nonce) == solves)?;
        self.transcript.accept_nonce(bits, nonce);
        self.grinds += 1;
        Some(nonce)
    }

    fn trace(&mut self, seed: u64) -> (RowMajorMatrix<F>, Vec<F>) {
        let (mut trace, mut public) =
            self.stark.air().trace(self.stark.parameters().log_rows, seed);
        if let Some(Cheat::WrongTerm(wrong)) = self.cheat {
            let terms = &mut trace.values;
            terms[wrong] += F::ONE;
            for i in (wrong + 1).max(2)..terms.len() {
                terms[i] = terms[i - 2].square() + terms[i - 1].square();
            }
            public[2] = terms[terms.len() - 1];
        }
        public[2] += F::from_bool(self.tells(Cheat::WrongOutput));
        let sent =
            |(i, value): (usize, &F)| value.as_canonical_u32() + self.excess(Place::Public(i));
        self.messages.public = public.iter().enumerate().map(sent).collect();
        (trace, public)
    }

    fn extend(&self, columns: &Columns) -> RowMajorMatrix<F> {
        columns.clone().extrapolate(CircleDomain::standard(self.stark.depth())).to_cfft_order()
    }

    fn quotient(&self, columns: &Columns, public: &[F], mixer: EF) -> Vec<Columns> {
        let domain = CircleDomain::standard(self.stark.parameters().log_rows + 1);
        let trace = columns.clone().extrapolate(domain).to_natural_order();
        let chunks = chunks(self.stark, &trace, public, mixer);
        let chunks = domain.split_domains(CHUNKS).into_iter().zip(chunks);
        chunks.map(|(domain, coefficients)| Columns::evaluate(domain, coefficients)).collect()
    }

    fn commit_columns(&mut self, tree: usize, parts: &[&RowMajorMatrix<F>]) -> Digest {
        let row = |i: usize| {
            let values = parts.iter().flat_map(|part| &part.values[i * part.width..][..part.width]);
            let mut row: Vec<u32> = values.map(F::as_canonical_u32).collect();
            *row.last_mut().expect("a row has columns") += self.excess(Place::Row(tree));
            row
        };
        self.commit((0..parts[0].height()).map(row).collect())
    }

    fn commit(&mut self, rows: Vec<Vec<u32>>) -> Digest {
        let digest_bytes = self.stark.parameters().digest_bytes;
        let (hasher, mut leaves) = (Hasher::new(digest_bytes), vec![[0; 32]; rows.len()]);
        hasher.leaves(rows.iter().flatten().copied(), &mut leaves);
        let levels = hasher.levels(leaves);
        let mut root = levels[levels.len() - 1][0];
        root[digest_bytes - 1] ^= u8::from(self.tells(Cheat::WrongRoot(self.trees.len())));
        self.trees.push(Tree { rows, levels });
        root
    }

    /// Sends the out-of-domain values, and returns those on which the layers are built.
    fn claim<'b>(&mut self, true_batches: Vec<Batch<'b>>) -> Vec<Batch<'b>> {
        let mut batches = true_batches.clone();
        match self.cheat {
            Some(Cheat::WrongClaim(Claim::NextRow) | Cheat::HighDegree(Claim::NextRow)) => {
                batches[1].2[self.stark.parameters().columns - 1] += EF::ONE;
            }
            Some(Cheat::WrongClaim(Claim::Chunk(i)) | Cheat::HighDegree(Claim::Chunk(i))) => {
                batches[2 + i].2[0] += lift::<F, EF>(&[0, 1, 0, 0]);
                batches[2 + i].2[1] -= EF::ONE;
            }
            _ => {}
        }
        self.transcript.observe(&self.stark.constants().opening_separator);
        for (i, (_, point, values)) in batches.iter().enumerate() {
            observe_point(&mut self.transcript, *point);
            let sent = self.send(values, Place::OodValue(i.min(2)));
            self.messages.ood_values[i.min(2)].extend(sent);
        }
        if matches!(self.cheat, Some(Cheat::HighDegree(_))) { batches } else { true_batches }
    }

    /// The point of a row of the trace's tree.
    fn point(&self, index: usize) -> Point<F> {
        let depth = self.stark.depth();
        let steps = (1..depth).filter(|bit| index >> bit & 1 == 1).map(Point::<F>::generator);
        let point = steps.fold(Point::<F>::generator(depth + 1), |point, step| point + step);
        if index & 1 == 1 { -point } else { point }
    }

    fn combine(&self, batches: &[Batch], alpha: EF) -> Vec<EF> {
        let at = |index: usize| {
            let (point, mut offset, mut sum) = (self.point(index), EF::ONE, EF::ZERO);
            for (codeword, zeta, claims) in batches {
                let row = &codeword.values[index * codeword.width..][..codeword.width];
                let errors = row.iter().zip(claims).map(|(&value, &claim)| -claim + value);
                let (shift, (re, im)) = (alpha.exp_u64(row.len() as u64), point.v_p(*zeta));
                sum += offset * (re - shift * im) / re.double()
                    * dot_product::<EF, _, _>(alpha.powers(), errors);
                offset *= shift.square();
            }
            sum
        };
        (0..1 << self.stark.depth()).map(at).collect()
    }

    /// What a value and its partner are weighted by in the fold of layer `k`, under a query.
    fn weights(&self, query: usize, k: usize, beta: EF) -> [EF; 2] {
        let point = self.point(query);
        let slope = beta * if k == 0 { point.y } else { point.v_n(k) }.inverse();
        [(EF::ONE + slope).halve(), (EF::ONE - slope).halve()]
    }

    /// Commits to every layer and sends the constant. Returns the challenges.
    fn fold(&mut self, mut values: Vec<EF>) -> Vec<EF> {
        let p = self.stark.parameters();
        let vanishing: Vec<F> = (0..values.len()).map(|i| self.point(i).v_n(p.log_rows)).collect();
        let overlap: EF = dot_product(values.iter().copied(), vanishing.iter().copied());
        let lambda = overlap.div_2exp_u64(self.stark.depth() as u64 - 1);
        values
            .iter_mut()
            .zip(vanishing)
            .for_each(|(value, vanishing)| *value -= lambda * vanishing);

        let mut betas = Vec::new();
        for k in 0..p.log_rows {
            let shift = EF::from_bool(self.tells(Cheat::WrongLayer(k)));
            values.iter_mut().for_each(|value| *value += shift);
            let mut cells: Vec<u32> =
                EF::flatten_to_base(values.clone()).iter().map(F::as_canonical_u32).collect();
            // So few values that a query may well meet one as its partner, and none as its own.
            let spoiled =
                cells.iter_mut().skip(DEGREE - 1).step_by(DEGREE * (p.queries | 1).max(3));
            spoiled.filter(|_| k == 0).for_each(|cell| *cell += self.excess(Place::Partner));
            let mut layer = Layer {
                root: self.commit(cells.chunks(2 * DEGREE).map(<[u32]>::to_vec).collect()),
                ..Layer::default()
            };
            self.transcript.observe(&layer.root[..p.digest_bytes]);
            if k == 0 {
                self.messages.lambda = self.send(&[lambda], Place::Lambda)[0];
            } else {
                layer.nonce = self.grind(p.commit_pow_bits);
            }
            self.messages.layers.push(layer);
            betas.push(self.draw());
            let fold = |(i, pair): (usize, &[EF])| {
                let [own, partner] = self.weights(i << (k + 1), k, betas[k]);
                own * pair[0] + partner * pair[1]
            };
            values = values.chunks(2).enumerate().map(fold).collect();
        }
        let constant = values[0] + EF::from_bool(self.tells(Cheat::WrongConstant));
        self.messages.constant = self.send(&[constant], Place::Constant)[0];
        betas
    }

    fn open(mut self, betas: &[EF]) -> Option<Messages> {
        let (p, depth) = (self.stark.parameters(), self.stark.depth());
        let draws: Vec<usize> = (0..p.queries).map(|_| self.transcript.bits(depth)).collect();
        let queries = opening::distinct(&draws);
        self.messages.trace = self.trees[0].open(&draws);
        self.messages.quotient = self.trees[1].open(&draws);
        for (k, (layer, tree)) in self.messages.layers.iter_mut().zip(&self.trees[2..]).enumerate()
        {
            layer.partners = queries.iter().map(|query| tree.value((query >> k) ^ 1)).collect();
            layer.paths = paths(&tree.levels, &pairs(&draws, k));
        }

        let spoiled = |flip: usize| {
            queries.iter().any(|query| self.trees[2].value(query ^ flip)[DEGREE - 1] >= PRIME)
        };
        if self.tells(Cheat::NonCanonical(Place::Partner)) && (spoiled(0) || !spoiled(1)) {
            return None;
        }
        // A last layer of high degree equals the constant at its first position.
        if matches!(self.cheat, Some(Cheat::HighDegree(_)))
            && queries.iter().all(|query| query >> p.log_rows == 0)
        {
            return None;
        }
        if self.tells(Cheat::ForgedPair) {
            let last = p.log_rows - 1;
            let i = queries.windows(2).position(|two| two[0] >> last == two[1] >> last)?;
            let [_, error] = self.weights(queries[i], last - 1, betas[last - 1]);
            let [own, partner] = self.weights(queries[i], last, betas[last]);
            for (k, change) in [(last - 1, EF::ONE), (last, -error * own / partner)] {
                let sent = &mut self.messages.layers[k].partners[i];
                *sent = lower::<F, EF>(lift::<F, EF>(sent) + change);
            }
        }
        Some(self.messages)
    }
}

fn columns_on(domain: CircleDomain<F>, values: RowMajorMatrix<F>) -> Columns {
    Columns::evaluate(domain, CircleEvaluations::from_natural_order(domain, values).interpolate())
}

impl Tree {
    fn open(&self, draws: &[usize]) -> Opening {
        let rows = opening::distinct(draws).into_iter().map(|index| self.rows[index].clone());
        Opening { rows: rows.collect(), ..paths(&self.levels, draws) }
    }

    /// One value of a layer, whose rows are pairs.
    fn value(&self, position: usize) -> Element {
        left_aligned(&self.rows[position >> 1][DEGREE * (position & 1)..][..DEGREE])
    }
}
