//! From fitted times to prices, and from prices back to rates.

use std::collections::BTreeMap;

use extfield_precompiles::{Field, Operation, PrecompileSet, Price, Shape, flag};
use serde::Serialize;

use super::fit::Fit;
use super::timing::Sample;

/// The rate that the slowest client must reach (EIP-7904): 100 Mgas/s.
pub(super) const GAS_PER_NANOSECOND: f64 = 0.1;
/// The identity precompile's price.
const IDENTITY_BASE: f64 = 15.0;
const IDENTITY_WORD: f64 = 3.0;
/// Terms are rounded up: the base to whole gas, and the others to eighths.
const STEPS: [f64; 4] = [1.0, 0.125, 0.125, 0.125];

/// Calls that share a price: one operation, on like operands, in the fields of one degree.
#[derive(Debug, Serialize)]
pub(super) struct Group {
    pub operation: &'static str,
    pub flags: Vec<u32>,
    pub degree: usize,
    /// The base, item, row and cell terms.
    pub gas: [f64; 4],
    /// For each term, `rust`, `go` or `identity`.
    pub set_by: [Option<&'static str>; 4],
    /// The greatest terms and error over the group's fields and flags.
    pub rust: Fit,
    pub go: Option<Fit>,
}

/// The flags that change an operation's work enough to change its price.
fn priced_flags(shape: &Shape) -> u32 {
    match shape.operation() {
        Operation::Mac => 0,
        Operation::PolyEval => shape.flags() & flag::BASE_POINTS,
        _ => shape.flags(),
    }
}

/// The samples of each group, by flags and field.
type Grouped = BTreeMap<(Operation, u32, usize), BTreeMap<(u32, Field), Vec<Sample>>>;

fn grouped(samples: &[Sample]) -> Grouped {
    let mut groups = Grouped::new();
    for sample in samples {
        let shape = &sample.shape;
        let group = groups.entry((shape.operation(), priced_flags(shape), shape.field().degree()));
        let member = group.or_default().entry((shape.flags(), shape.field())).or_default();
        // A failing call pays what a valid one does, so the slower of the two counts.
        match member.iter_mut().find(|other| other.shape == *shape) {
            Some(other) => other.nanoseconds = other.nanoseconds.max(sample.nanoseconds),
            None => member.push(*sample),
        }
    }
    groups
}

/// Terms that make a call cost at least what the identity precompile takes to copy the longer of
/// its input and its output.
fn identity_floor(operation: Operation, flags: u32, field: Field) -> [f64; 4] {
    let shape = |n, m| Shape::new(operation, field, flags, n, m).ok();
    let one = shape(1, 0).expect("one item is always valid");
    let words = |bytes: usize| bytes as f64 / 32.0;
    let Some(two) = shape(2, 0) else {
        return [IDENTITY_BASE + IDENTITY_WORD * words(one.input_size()), 0.0, 0.0, 0.0];
    };
    let item = two.input_size() - one.input_size();
    let columns = (two.width() - one.width()) as f64;
    // The header and the addend, and the rounding up to a whole word.
    let fixed = words(one.input_size() - item).ceil() + f64::from(operation.is_generic());
    let row_size = |n| Some(shape(n, 1)?.input_size() - shape(n, 0)?.input_size());
    let (row, cell) = match (row_size(1), row_size(2)) {
        (Some(short), Some(long)) => (words(field.word_size()), words(long - short) / columns),
        _ => (0.0, 0.0),
    };
    let [base, item, row, cell] =
        [fixed, words(item) / columns, row, cell].map(|w| IDENTITY_WORD * w);
    [IDENTITY_BASE + base, item, row, cell]
}

/// Gives each term the greatest of what either client and the identity precompile ask for.
pub(super) fn derive(
    rust: &[Sample],
    go: Option<&[Sample]>,
    margin: f64,
) -> (Vec<Group>, PrecompileSet) {
    let (mut groups, mut set) = (Vec::new(), PrecompileSet::none());
    let go = go.map(grouped);
    for (key @ (operation, _, degree), members) in grouped(rust) {
        let slowest = |members: &BTreeMap<_, Vec<Sample>>| {
            members.values().map(|samples| Fit::new(samples)).fold(Fit::default(), Fit::max)
        };
        let (rust, go) = (slowest(&members), go.as_ref().and_then(|go| go.get(&key)).map(slowest));
        // The margin absorbs a fit's error. If it cannot, the price rises until it does.
        let ask = |fit: Fit| {
            fit.nanoseconds.map(|time| time * GAS_PER_NANOSECOND * margin.max(fit.excess))
        };
        let floors = members
            .keys()
            .map(|&(flags, field)| ("identity", identity_floor(operation, flags, field)));
        let asks: Vec<_> =
            floors.chain([("rust", ask(rust))]).chain(go.map(|go| ("go", ask(go)))).collect();

        let (mut gas, mut set_by) = ([0.0; 4], [None; 4]);
        for (i, step) in STEPS.into_iter().enumerate() {
            for (source, terms) in &asks {
                let rounded = (terms[i] / step).ceil() * step;
                if rounded > gas[i] {
                    (gas[i], set_by[i]) = (rounded, Some(*source));
                }
            }
        }
        let price = Price::from_milligas(gas.map(|term| (term * 1000.0) as u64));
        for &(flags, field) in members.keys() {
            set.insert(operation, flags, field, price).expect("a timed call is valid");
        }
        let mut flags: Vec<u32> = members.keys().map(|member| member.0).collect();
        flags.dedup();
        groups.push(Group { operation: operation.name(), flags, degree, gas, set_by, rust, go });
    }
    (groups, set)
}

/// An operation's lowest rate over all timed calls, in Mgas/s, without the EVM around it.
#[derive(Debug, Serialize)]
pub(super) struct Rates {
    pub prices: &'static str,
    pub operation: &'static str,
    pub rust: f64,
    pub go: Option<f64>,
    pub vector: f64,
}

pub(super) fn rates(
    sets: &[(&'static str, &PrecompileSet)],
    rust: &[Sample],
    go: Option<&[Sample]>,
    vector: &[Sample],
) -> Vec<Rates> {
    let mut rates = Vec::new();
    for &(prices, set) in sets {
        rates.extend(set.operations().filter_map(|operation| {
            let lowest = |samples: &[Sample]| {
                let calls = samples.iter().filter(|sample| sample.shape.operation() == operation);
                let rate = |sample: &Sample| {
                    Some(1e3 * set.gas(&sample.shape).ok()? as f64 / sample.nanoseconds)
                };
                calls.filter_map(rate).reduce(f64::min)
            };
            let (rust, vector) = (lowest(rust)?, lowest(vector)?);
            Some(Rates {
                prices,
                operation: operation.name(),
                rust,
                go: go.and_then(lowest),
                vector,
            })
        }));
    }
    rates
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mac(time: impl Fn(f64) -> f64) -> [Sample; 3] {
        [1, 32, 1024].map(|n| Sample {
            shape: Shape::new(Operation::Mac, Field::Qm31, 1, n, 0).unwrap(),
            failing: false,
            nanoseconds: time(n as f64),
        })
    }

    #[test]
    fn each_term_follows_the_slower_client() {
        let (groups, _) = derive(&mac(|n| 499.0 + 10.0 * n), Some(&mac(|n| 10.0 + 49.9 * n)), 2.0);
        assert_eq!(groups[0].gas, [100.0, 10.0, 0.0, 0.0]);
        assert_eq!(groups[0].set_by, [Some("rust"), Some("go"), None, None]);
    }

    #[test]
    fn the_fastest_client_still_pays_for_the_bytes() {
        let sizes = || (0..12).flat_map(|n| (0..10).map(move |m| (n, m)));
        for (operation, flags, field, _) in PrecompileSet::all().entries() {
            let shapes =
                sizes().filter_map(|(n, m)| Shape::new(operation, field, flags, n, m).ok());
            let samples: Vec<_> =
                shapes.map(|shape| Sample { shape, failing: false, nanoseconds: 1.0 }).collect();
            let (_, set) = derive(&samples, None, 1.0);
            for Sample { shape, .. } in samples {
                let words = shape.input_size().max(shape.output_size()).div_ceil(32) as u64;
                assert!(set.gas(&shape).unwrap() >= 15 + 3 * words, "{shape:?}");
            }
        }
    }
}
