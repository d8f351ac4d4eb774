//! Our own prover for the protocol of `p3-multi-stark`.

use super::columns::Rows;
use super::fractions::{self, Link};
pub(crate) use super::instance::Witness;
use super::messages::{Channel, Messages, Opening};
use super::sumcheck::{self, Sumcheck, Weights};
use super::{Instance, Stack, Stark, reduction};
use crate::engine::Tree;
use crate::field::{Element, ONE, ZERO};
use crate::polynomial::Polynomial;
use crate::system::ProofSystem;
use crate::whir::conduct::Honest;
use crate::whir::rounds::Job;
use crate::wire::pack;
use crate::{Backend, Proof, ProveError, Prover, estimate, whir};

impl Prover {
    /// Proves that the instance's traces meet the constraints, or says where they do not.
    pub fn prove_air(&self, stark: &Stark, instance: &Instance) -> Result<Proof, ProveError> {
        estimate::within_machine(stark.memory_bytes(self.backend))?;
        let witness = Witness::new(stark, instance)?;
        witness.check()?;
        self.prove_stages([&witness; 4])
    }

    /// Each stage works on its own witness, which only a cheat makes differ: the lookups, the
    /// zerocheck with the columns' values, their reduction, and the commitment with its opening.
    pub(crate) fn prove_stages(&self, stages: [&Witness; 4]) -> Result<Proof, ProveError> {
        let [for_lookups, for_zerocheck, for_reduction, committed] = stages;
        let Witness { stark, public_values, .. } = *committed;
        let (field, schedule) = (stark.field(), stark.schedule());
        let trees: u64 = schedule.oracles().iter().map(|oracle| oracle.permutations()).sum();
        let meter = &self.meter(trees + schedule.expected_tries());
        let job = Job { schedule, engine: &*self.engine, meter, conduct: &Honest };

        let tree = job.tree(0, &committed.main)?;
        let commitment = job.seal(&committed.main, &*tree);
        let mut transcript = stark.transcript();
        transcript.observe(stark.preprocessed_commitment().as_slice().as_flattened());
        transcript.observe(&[&commitment[..], &pack(public_values)].concat());
        let channel = &mut Channel::new(field, &mut transcript);
        let mut messages = Messages { commitment, ..Messages::default() };

        let link = stark.lookups().map(|lookups| {
            meter.stage("lookups", 0, |_| {
                fractions::prove(field, lookups, &for_lookups.rows(), channel)
            })
        });
        messages.lookups = channel.take();
        let point = meter.stage("zerocheck", 0, |_| {
            zerocheck(stark, for_zerocheck.rows(), link.as_ref(), channel)
        });
        messages.zerocheck = channel.take();
        messages.sum = messages.zerocheck.remove(0);

        let main = [&for_zerocheck.main, &for_reduction.main, &committed.main];
        messages.openings.push(self.open_stack(
            &job,
            stark.main(),
            main,
            &*tree,
            &point,
            channel,
        )?);
        drop(tree);
        if stark.opens_preprocessed() {
            let (stack, cells) = (stark.preprocessed(), committed.stark.preprocessed_polynomial());
            meter.rewind(0);
            let tree = job.tree(0, &cells)?;
            messages.openings.push(self.open_stack(
                &job,
                stack,
                [&cells; 3],
                &*tree,
                &point,
                channel,
            )?);
        }
        Ok(messages.encode(stark, public_values))
    }

    /// Sends the columns' values at `point`, and proves them. The polynomials are those of the stages.
    pub(super) fn open_stack(
        &self,
        job: &Job,
        stack: &Stack,
        [opened, reduced, committed]: [&Polynomial; 3],
        tree: &dyn Tree,
        point: &[Element],
        channel: &mut Channel,
    ) -> Result<Opening, ProveError> {
        let field = committed.field();
        stack.slabs.iter().for_each(|slab| channel.send(&slab.open(field, opened.values(), point)));
        let values = channel.take();
        let points = reduction::prove(field, (stack, reduced.values()), point, channel);
        let witness = whir::Witness { polynomial: committed.clone(), points };
        let whir = match self.backend {
            Backend::Cpu => job.open(&witness, tree)?.encode(job.schedule),
            Backend::Reference => self.open(job.schedule, &witness)?,
        };
        Ok(Opening { values, reduction: channel.take(), whir: whir.bytes().to_vec() })
    }
}

/// Sends the sum and the rounds of one sumcheck over all tables, and returns its point.
///
/// A table uses the last variables, so until its turn it adds a constant to each round.
fn zerocheck(
    stark: &Stark,
    mut rows: Vec<Rows>,
    link: Option<&Link>,
    channel: &mut Channel,
) -> Vec<Element> {
    let (field, constraints) = (stark.field(), stark.constraints());
    // Plonky3 has a separator here, which discards the unread lanes.
    channel.transcript.observe(&[]);
    let (alpha, beta) = (channel.draw(), channel.draw());
    let (eta, tail) = link.map_or((ZERO, &[][..]), |link| (channel.draw(), &link.point));
    let mut tau: Vec<_> = (tail.len()..stark.rounds()).map(|_| channel.draw_nonzero()).collect();
    tau.extend(tail);

    let tables =
        rows.iter_mut().enumerate().zip(field.powers(beta)).map(|((index, rows), scale)| {
            let mut weights = Weights::default();
            let last_first = constraints.tables()[index].constraints.iter().rev();
            for (&node, power) in last_first.zip(field.powers(alpha)) {
                weights.add(field, &rows.forms[node], field.mul(scale, power));
            }
            if let Some((link, lookups)) = link.zip(stark.lookups()) {
                let own = lookups.blocks.iter().filter(|block| block.table == index);
                own.for_each(|block| link.weigh(block, eta, rows, &mut weights));
            }
            let (start, columns) =
                (tau.len() - rows.height.ilog2() as usize, std::mem::take(&mut rows.columns));
            let summand = (&rows.circuit, weights, constraints.degrees[index].most());
            (start, Sumcheck::new(field, summand, columns, &tau[start..]))
        });
    let mut tables: Vec<_> = tables.collect();
    // Without lookups the verifier takes the sum to be zero, so a cheat must go on from there too.
    let claims = tables.iter().filter(|_| link.is_some()).map(|(_, table)| table.claim());
    channel.send(&[claims.fold(ZERO, |sum, claim| field.add(sum, claim))]);

    let (mut scale, mut point) = (ONE, Vec::new());
    for (round, &tau) in tau.iter().enumerate() {
        let sum = |x| {
            let parts =
                tables.iter().map(|(start, t)| if round < *start { t.claim() } else { t.at(x) });
            parts.fold(ZERO, |sum, part| field.add(sum, part))
        };
        channel.send(&sumcheck::message(field, (scale, tau), stark.round_degree(), sum));
        let r = channel.draw();
        tables.iter_mut().filter(|(start, _)| *start <= round).for_each(|(_, table)| table.bind(r));
        scale = field.mul(scale, sumcheck::eq(field, tau, r));
        point.push(r);
    }
    point
}
