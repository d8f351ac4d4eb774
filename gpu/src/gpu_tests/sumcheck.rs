use extfield_prover::engine::{Channel, Cpu, Element, Engine, ONE, Transcript, Weight};
use extfield_prover::{Field, ProveError};

use super::{devices, field};
use crate::plan::random_values;
use crate::plan::step::Shape;
use crate::plan::trial::Exchange;
use crate::prime::{Extension, element};
use crate::sumcheck::Chunk;
use crate::{Gpu, Prime, cpu};

fn check(gpu: &Gpu, shape: Shape, per_step: usize, prepare: impl Fn(&mut Exchange)) {
    check_weights(gpu, shape, &shape.weights(11, 3), per_step, prepare);
}

fn check_weights(
    gpu: &Gpu,
    shape: Shape,
    weights: &[Weight],
    per_step: usize,
    prepare: impl Fn(&mut Exchange),
) {
    let polynomial = shape.polynomial(3);
    let [mut ours, mut theirs] =
        [(); 2].map(|()| Exchange::new(shape.field.prime(), shape.field.degree()));
    [&mut ours, &mut theirs].into_iter().for_each(prepare);
    let folded = gpu.run_sumcheck(&polynomial, weights, (shape.fold, per_step), &mut ours);
    let expected = Cpu::default().sumcheck(&polynomial, weights, shape.fold, &mut theirs);
    assert!(folded.unwrap().values() == expected.unwrap().values(), "{shape:?}");
    assert_eq!(ours.transcript.flush(), theirs.transcript.flush());
}

#[test]
fn sumchecks_match_in_every_field() {
    for gpu in devices() {
        for field in Field::all() {
            for (variables, fold, per_step) in [(1, 1, 1), (4, 4, 3), (13, 2, 10), (9, 5, 1)] {
                for planes in [1, field.degree()] {
                    check(gpu, Shape { field, planes, variables, fold }, per_step, |_| {});
                }
            }
        }
    }
}

/// On the lesser device the weights go in several groups, over several pieces of the message.
#[test]
fn hundreds_of_weights_may_lie_in_the_extension() {
    let [gpu, small] = devices() else { return };
    for (gpu, name, variables, fold) in [
        (gpu, "koalabear-ext5", 14, 6),
        (gpu, "koalabear-ext8", 11, 4),
        (small, "koalabear-ext5", 11, 1),
    ] {
        let shape = Shape { field: field(name), planes: 1, variables, fold };
        let weights: Vec<_> = (0..130).flat_map(|seed| shape.weights(0, seed)).collect();
        assert_eq!(weights.len(), 260);
        check_weights(gpu, shape, &weights, 10, |_| {});
    }
}

#[test]
fn long_rows_fold_in_several_passes() {
    let Some(gpu) = devices().first() else { return };
    check(
        gpu,
        Shape { field: field("koalabear-ext5"), planes: 5, variables: 10, fold: 8 },
        10,
        |_| {},
    );
}

#[test]
fn the_transcript_may_hold_anything() {
    let Some(gpu) = devices().first() else { return };
    // BabyBear rejects one draw in 16, so that some of these run out of lanes.
    let shape = Shape { field: field("babybear-ext5"), planes: 1, variables: 5, fold: 4 };
    for pending in [0, 1, 18, 28, 32, 36, 300] {
        check(gpu, shape, 10, |exchange| exchange.transcript.observe(&vec![7; pending]));
    }
    check(gpu, shape, 10, |exchange| exchange.pow_bits = 5);
}

/// Keeps what an [`Exchange`] is sent, and may spoil its challenges.
struct Spy(Exchange, Vec<[Element; 2]>, bool);

impl Channel for Spy {
    fn transcript(&self) -> &Transcript {
        self.0.transcript()
    }

    fn pow_bits(&self) -> usize {
        0
    }

    fn round(&mut self, values: [Element; 2]) -> Result<Element, ProveError> {
        self.1.push(values);
        self.0.round(values).map(|challenge| if self.2 { ONE } else { challenge })
    }
}

fn run_chunk(
    gpu: &Gpu,
    over: Extension,
    tables: &[Vec<u32>; 2],
    spy: &mut Spy,
) -> Result<Vec<Element>, ProveError> {
    let (mut batch, len) = (gpu.batch(), tables[0].len() / over.degree);
    let tables = tables.each_ref().map(|table| batch.upload(table).unwrap());
    Chunk { over, tables, len }.run(batch, (len.ilog2() as usize, 10), spy)
}

#[test]
fn a_chunk_runs_over_each_prime() {
    let Some(gpu) = devices().first() else { return };
    for &prime in Prime::ALL {
        let over = Extension { prime, degree: 1, reduction: [0; 8] };
        let mut tables = [1, 2].map(|seed| random_values(prime.order(), 512, seed));
        let mut spy = Spy(Exchange::new(prime.order(), 1), Vec::new(), false);
        let challenges = run_chunk(gpu, over, &tables, &mut spy).unwrap();
        assert_eq!(spy.1.len(), 9);
        for (message, challenge) in spy.1.iter().zip(challenges) {
            let half = tables[0].len() / 2;
            let slopes = tables.each_ref().map(|table| {
                cpu::elementwise(prime, crate::Operation::Sub, &table[half..], &table[..half])
                    .unwrap()
            });
            let dot = |[a, b]: &[Vec<u32>; 2]| cpu::dot(prime, &a[..half], &b[..half]).unwrap();
            assert_eq!(*message, [element(&[dot(&tables)]), element(&[dot(&slopes)])]);
            for (table, slopes) in tables.iter_mut().zip(slopes) {
                let at = |(&low, slope)| (low + prime.mul(slope, challenge[0])) % prime.order();
                *table = table.iter().zip(slopes).map(at).collect();
            }
        }
    }
}

/// Eight coefficients take a second hash whenever one lane is rejected.
#[test]
fn a_draw_may_need_more_lanes_than_one_hash_has() {
    let Some(gpu) = devices().first() else { return };
    let over = Extension { prime: Prime::BabyBear, degree: 8, reduction: element(&[11]) };
    let tables = [1, 2].map(|seed| random_values(over.prime.order(), 8 << 9, seed));
    let mut spy = Spy(Exchange::new(over.prime.order(), 8), Vec::new(), false);
    run_chunk(gpu, over, &tables, &mut spy).unwrap();

    let mut replay = Exchange::new(over.prime.order(), 8).transcript;
    let rehashed = spy.1.iter().filter(|message| {
        message.as_flattened().iter().for_each(|value| replay.observe(&value.to_be_bytes()));
        let first = replay.flush();
        replay.element(8);
        replay.unflushed().0 != first
    });
    assert!(rehashed.count() > 0);
}

#[test]
fn a_challenge_that_is_not_the_transcripts_is_caught() {
    let Some(gpu) = devices().first() else { return };
    let over = Extension { prime: Prime::Mersenne31, degree: 1, reduction: [0; 8] };
    let mut spy = Spy(Exchange::new(over.prime.order(), 1), Vec::new(), true);
    let fault = run_chunk(gpu, over, &[vec![1, 2], vec![3, 4]], &mut spy).unwrap_err();
    assert!(fault.to_string().contains("wrong result"), "{fault}");
}
