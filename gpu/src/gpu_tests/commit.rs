use extfield_prover::engine::{Cpu, Engine, Polynomial};

use super::{devices, field};
use crate::Gpu;
use crate::plan::step::Shape;

fn check(gpu: &Gpu, polynomial: &Polynomial, fold: usize, log_inv_rate: usize) {
    let oracle = Shape::of(polynomial, fold).oracle(log_inv_rate);
    let rows = 1usize << oracle.depth;
    let mut indices: Vec<_> = (0..rows).step_by(rows / 40 + 1).chain([rows - 1]).collect();
    indices.dedup();
    let [ours, theirs] = [&*gpu.engine(), &Cpu::default() as &dyn Engine].map(|engine| {
        let tree = engine.commit(polynomial, &oracle, 20, &|_| {}).unwrap();
        (tree.root(), tree.open(&indices).unwrap())
    });
    assert!(ours == theirs, "{oracle:?}");
}

/// On the lesser device these span one part, several cosets to a part, and a split message.
#[test]
fn commitments_and_openings_match() {
    for gpu in devices() {
        for name in ["koalabear-ext5", "babybear-ext5"] {
            for (planes, variables, fold, log_inv_rate) in [
                (1, 2, 2, 1),
                (1, 3, 2, 10),
                (5, 4, 2, 3),
                (1, 9, 4, 4),
                (5, 10, 3, 2),
                (1, 15, 1, 1),
            ] {
                let shape = Shape { field: field(name), planes, variables, fold };
                check(gpu, &shape.polynomial(1), fold, log_inv_rate);
            }
        }
    }
}

#[test]
fn the_largest_values_encode() {
    let field = field("koalabear-ext5");
    for gpu in devices() {
        check(gpu, &Polynomial::new(field, 7, vec![field.prime() - 1; 1 << 7]), 2, 2);
    }
}
