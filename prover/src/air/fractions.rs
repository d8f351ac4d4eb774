//! The prover's side of the lookups: a GKR proof that the sum of count / fingerprint is zero.

use extfield_protocol::air::circuit::{self, Circuit};
use extfield_protocol::air::{Block, Channel, Lookups};
use extfield_protocol::field::{Element, Field, ONE, ZERO};
use extfield_protocol::wire::left_aligned;

use super::columns::{self, Column, Rows, Writer};
use super::sumcheck::{self, Sumcheck, Weights};

/// The challenges that tie the lookups to the zerocheck.
pub(crate) struct Link {
    field: Field,
    alpha: Element,
    /// From 1 up to β to the power of the widest tuple.
    beta_powers: Vec<Element>,
    theta: Element,
    pub point: Vec<Element>,
}

impl Link {
    /// The fingerprint of a block's tuple, as a constant and a weight for each field.
    fn fingerprint(&self, block: &Block) -> (Element, impl Iterator<Item = Element>) {
        let (field, top) = (self.field, self.beta_powers[self.beta_powers.len() - 1]);
        let constant = field.add(self.alpha, field.mul(top, left_aligned(&[block.bus as u32 + 1])));
        (constant, self.beta_powers.iter().map(move |&power| field.sub(ZERO, power)))
    }

    /// Adds `eta` times a block's share of numerator + θ (denominator - 1).
    pub(super) fn weigh(&self, block: &Block, eta: Element, rows: &Rows, weights: &mut Weights) {
        let (field, index) = (self.field, block.offset >> block.log_height);
        let prefix = self.point[..self.point.len() - block.log_height].iter().rev().enumerate();
        let share = prefix.fold(eta, |share, (bit, &z)| {
            field.mul(share, if index >> bit & 1 == 1 { z } else { field.sub(ONE, z) })
        });
        let (scale, (constant, factors)) = (field.mul(share, self.theta), self.fingerprint(block));
        weights.add(field, &rows.forms[block.tuple.count], share);
        weights.add(field, &vec![(circuit::ONE, 1)], field.mul(scale, field.sub(constant, ONE)));
        for (&node, factor) in block.tuple.fields.iter().zip(factors) {
            weights.add(field, &rows.forms[node], field.mul(scale, factor));
        }
    }
}

/// Numerators and denominators.
type Layer = [Column<'static>; 2];

pub(super) fn prove(field: Field, lookups: &Lookups, rows: &[Rows], channel: &mut Channel) -> Link {
    let (alpha, beta) = (channel.draw(), channel.draw());
    let beta_powers = field.powers(beta).take(lookups.width + 1).collect();
    let mut link = Link { field, alpha, beta_powers, theta: ZERO, point: Vec::new() };
    let mut layers = vec![leaves(&link, lookups, rows)];
    for _ in 0..lookups.variables {
        layers.push(parents(field, &layers[layers.len() - 1]));
    }
    let root = layers.pop().expect("there are leaves");
    channel.send(&[columns::element(&root[1], 0)]);

    let mut circuit = Circuit::new(field.prime());
    let [n0, d0, n1, d1] = [0, 1, 2, 3].map(|index| circuit.input(index));
    let products = [(&n0, &d1), (&n1, &d0), (&d0, &d1)].map(|(a, b)| circuit.mul(a, b));
    while let Some(layer) = layers.pop() {
        let (lambda, mut weights) = (channel.draw(), Weights::default());
        for (product, weight) in products.iter().zip([ONE, ONE, lambda]) {
            weights.add(field, product, weight);
        }
        let side = |column: usize, side: usize| {
            let planes = layer[column].len();
            columns::halves(&layer[column])
                .skip(side * planes)
                .take(planes)
                .map(Into::into)
                .collect()
        };
        let mut children: Vec<Column> = vec![side(0, 0), side(1, 0), side(0, 1), side(1, 1)];
        let mut point = Vec::new();
        if !link.point.is_empty() {
            let mut rounds = Sumcheck::new(field, (&circuit, weights, 2), children, &link.point);
            let mut scale = ONE;
            for &tau in &link.point {
                channel.send(&sumcheck::message(field, (scale, tau), 3, |x| rounds.at(x)));
                let r = channel.draw_nonzero();
                rounds.bind(r);
                scale = field.mul(scale, field.eq_at(tau, r));
                point.push(r);
            }
            children = rounds.columns;
        }
        channel.send(&Vec::from_iter(children.iter().map(|child| columns::element(child, 0))));
        point.insert(0, channel.draw_nonzero());
        link.point = point;
    }
    Link { theta: channel.draw(), ..link }
}

fn leaves(link: &Link, lookups: &Lookups, rows: &[Rows]) -> Layer {
    let (field, len) = (link.field, 1 << lookups.variables);
    let mut numerators = vec![0; len];
    let mut denominators: Vec<_> = (0..field.degree()).map(|plane| vec![ONE[plane]; len]).collect();
    for block in &lookups.blocks {
        let (rows, tuple) = (&rows[block.table], &block.tuple);
        let (script, inputs) = rows.script(field, &[&[tuple.count], &tuple.fields[..]].concat());
        let mut values = columns::map(&script, &inputs, rows.height);
        let place = block.offset..block.offset + rows.height;
        numerators[place.clone()].copy_from_slice(&std::mem::replace(&mut values[0], vec![1]));

        let mut writer = Writer::new(field, values.len());
        let inputs: Vec<_> = values.iter().map(|_| writer.input(1)).collect();
        let (constant, factors) = link.fingerprint(block);
        writer.script.outputs =
            writer.weigh(inputs.iter().zip([constant].into_iter().chain(factors)));
        let inputs: Vec<_> = values.iter().map(Vec::as_slice).collect();
        let fingerprints = columns::map(&writer.script, &inputs, rows.height);
        for (plane, fingerprints) in denominators.iter_mut().zip(fingerprints) {
            plane[place.clone()].copy_from_slice(&fingerprints);
        }
    }
    [vec![numerators], denominators].map(columns::owned)
}

/// Adds each fraction of the first half to its partner in the second.
fn parents(field: Field, [numerators, denominators]: &Layer) -> Layer {
    let inputs: Vec<_> = columns::halves(numerators).chain(columns::halves(denominators)).collect();
    let mut writer = Writer::new(field, inputs.len());
    let [n0, n1, d0, d1] =
        [numerators, numerators, denominators, denominators].map(|c| writer.input(c.len()));
    let products = [(&n0, &d1), (&n1, &d0), (&d0, &d1)].map(|(a, b)| writer.product(a, b));
    let radix = columns::radix(field);
    let sums = [vec![(0, radix), (1, radix)], vec![(2, radix)]];
    writer.script.outputs = sums.map(|form| writer.sum(&form, &products)).concat();
    let mut numerators = columns::map(&writer.script, &inputs, inputs[0].len());
    let denominators = numerators.split_off(field.degree());
    [numerators, denominators].map(columns::owned)
}
