//! The output of the Go client's benchmark.

use std::collections::BTreeMap;

use extfield_precompiles::{PrecompileSet, Shape};

use super::timing::Sample;
use crate::Error;

const PREFIX: &str = "BenchmarkCall/";

/// Timings of the Go client in `eip/go`.
#[derive(Clone, Debug)]
pub struct GoTimings {
    samples: Vec<Sample>,
    mulfield: Option<f64>,
    toolchain: Option<String>,
    cpu: Option<String>,
}

impl GoTimings {
    /// Reads what `go test -bench Call` prints. Of repeated timings, the shortest counts.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let mut shortest = BTreeMap::new();
        for (line, number) in text.lines().map(str::trim).zip(1..) {
            let fault = |what| Error::input(format!("line {number} of the Go timings {what}"));
            if line.starts_with("FAIL") || line.starts_with("--- FAIL") {
                return Err(fault("reports a failed run"));
            }
            // With `-v`, a name also stands alone before its result.
            let result =
                line.strip_prefix(PREFIX).filter(|rest| rest.contains(char::is_whitespace));
            let Some(result) = result else { continue };
            let sample = sample(result).ok_or_else(|| {
                fault(
                    "is not `BenchmarkCall/OPERATION/FIELD/flags=F/n=N/m=M/valid COUNT TIME ns/op`",
                )
            })?;
            let shape = sample.shape;
            let key = (
                shape.operation(),
                shape.flags(),
                shape.field(),
                shape.n(),
                shape.m(),
                sample.failing,
            );
            let best = shortest.entry(key).or_insert(sample);
            best.nanoseconds = best.nanoseconds.min(sample.nanoseconds);
        }
        if shortest.is_empty() {
            return Err(Error::input(
                "the Go timings have no BenchmarkCall line; run `go test -bench Call` in eip/go",
            ));
        }
        let value =
            |key| text.lines().find_map(|line| Some(line.strip_prefix(key)?.trim().to_owned()));
        let products = text.lines().filter(|line| line.trim().starts_with("BenchmarkMulfield"));
        Ok(Self {
            mulfield: products.filter_map(nanoseconds).reduce(f64::min),
            samples: shortest.into_values().collect(),
            toolchain: value("toolchain:"),
            cpu: value("cpu:"),
        })
    }

    pub(super) fn origin(&self) -> String {
        let toolchain = self.toolchain.as_deref().unwrap_or("Go");
        format!("{toolchain} on {}", self.cpu.as_deref().unwrap_or("an unnamed CPU"))
    }

    /// The nanoseconds of the opcode's product, if `BenchmarkMulfield` ran.
    pub(super) fn mulfield(&self) -> Option<f64> {
        self.mulfield
    }

    /// The samples of a set's calls. A price must not silently rest on one client.
    pub(super) fn covering(&self, set: &PrecompileSet) -> Result<Vec<Sample>, Error> {
        for (operation, flags, field, _) in set.entries() {
            let same =
                |s: &Shape| (s.operation(), s.flags(), s.field()) == (operation, flags, field);
            if !self.samples.iter().any(|sample| same(&sample.shape)) {
                return Err(Error::input(format!(
                    "the Go timings lack {operation} with flags {flags} in {field}; \
                     run the whole benchmark, or name what was timed with --operation and --field"
                )));
            }
        }
        Ok(self.samples.iter().copied().filter(|s| set.gas(&s.shape).is_ok()).collect())
    }
}

fn nanoseconds(result: &str) -> Option<f64> {
    let words: Vec<&str> = result.split_whitespace().collect();
    let time = words.windows(2).find(|pair| pair[1] == "ns/op")?[0].parse().ok()?;
    (0.01..1e12).contains(&time).then_some(time)
}

fn sample(result: &str) -> Option<Sample> {
    let name = result.split_whitespace().next()?;
    let [operation, field, flags, n, m, outcome] = name.split('/').collect::<Vec<_>>()[..] else {
        return None;
    };
    let shape = Shape::new(
        operation.parse().ok()?,
        field.parse().ok()?,
        flags.strip_prefix("flags=")?.parse().ok()?,
        n.strip_prefix("n=")?.parse().ok()?,
        m.strip_prefix("m=")?.parse().ok()?,
    );
    // Go appends `-PROCESSORS`.
    let failing = match outcome.split('-').next()? {
        "valid" => false,
        "failing" => true,
        _ => return None,
    };
    Some(Sample { shape: shape.ok()?, failing, nanoseconds: nanoseconds(result)? })
}

#[cfg(test)]
mod tests {
    use extfield_precompiles::Operation;

    use super::*;

    #[test]
    fn the_shortest_of_repeated_timings_counts() {
        let line = |time| {
            format!("BenchmarkCall/MAC/qm31/flags=1/n=4/m=0/valid-2 \t 9\t {time} ns/op 8 B/op\r\n")
        };
        let go =
            GoTimings::parse(&format!("cpu: X\r\n{}{}PASS\r\n", line("70.5"), line("80"))).unwrap();
        assert_eq!((go.samples.len(), go.samples[0].nanoseconds), (1, 70.5));
        assert_eq!(go.origin(), "Go on X");
        assert!(
            go.covering(&PrecompileSet::none().with(Operation::Mac, &PrecompileSet::free()))
                .unwrap_err()
                .to_string()
                .contains("lack MAC with flags 0")
        );
        for bad in ["NaN", "0", "7,5"] {
            assert!(GoTimings::parse(&line(bad)).unwrap_err().to_string().starts_with("line 1"));
        }
    }
}
