//! Predicts what an AIR's verifier spends beside WHIR, without a compiler or a proof.

use extfield_protocol::air::Stark;

use super::program::Program;
use super::tasks::Kind;
use crate::error::SourceError;

/// The execution gas outside the openings, in software or with the draft's precompiles.
///
/// The prices are read off the profiles of the built-in AIRs, and a test holds them to those.
pub fn air_gas(stark: &Stark, precompiles: bool) -> Result<f64, SourceError> {
    let price = |software: usize, called: usize| if precompiles { called } else { software };
    let program = Program::compile(stark)?;
    let steps = program.steps.iter().map(|step| {
        let vector = 500 + 110 * step.runs().count();
        300 + match step.kind {
            Kind::Add | Kind::Sub => 175 * step.results,
            Kind::Shift => 145 * step.results,
            Kind::Scale => 330 * step.results,
            Kind::Mul => price(0, 500) + price(660, 165) * step.results,
            Kind::Cube => price(765, 220) * step.results,
            Kind::Horner => vector + price(335, 15) * step.operands.len(),
            Kind::Matrix => {
                let blocks = step.operands.len().div_ceil(8);
                vector
                    + price(
                        blocks * (1100 + 300 * step.results) + 130 * step.results,
                        600 + 45 * blocks * step.results,
                    )
            }
            Kind::Result => vector,
        }
    });
    let round = |degree: usize| price(1500 + 1250 * degree, 2300 + 250 * degree);
    let layers = stark.lookups().map_or(0, |lookups| lookups.variables);
    let lookup_rounds = layers * layers.saturating_sub(1) / 2;
    let lookups = layers * price(10_600, 7500) + lookup_rounds * (round(3) + price(1130, 900));
    let zerocheck = stark.rounds() * round(stark.round_degree()) + (stark.rounds() - layers) * 900;
    let opened = stark.opened().map(|stack| {
        22_000 + price(480, 170) * stack.values() + price(3050, 2350) * stark.schedule().variables()
    });
    // The slots, the program, and two copies of the values.
    let values: usize = stark.opened().map(|stack| stack.values()).sum();
    let words = program.slots + program.bytes.len() / 32 + 2 * values;
    let fixed = 400 * stark.constraints().public_values() + 6 * words + words * words / 512;
    Ok((steps.sum::<usize>() + lookups + zerocheck + opened.sum::<usize>() + fixed) as f64)
}
