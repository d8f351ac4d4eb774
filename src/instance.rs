//! Reading an AIR's traces and public values.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use extfield_prover::Workload;
use extfield_prover::air::{Instance, Stark};
use serde::de::IgnoredAny;

use crate::failure::{Failure, Outcome};
use crate::{files, numbers};

#[derive(clap::Args)]
pub struct InstanceArgs {
    /// An AIR's trace, one for each table: CSV, JSON, or little-endian 32-bit words in a .bin file
    #[arg(long, value_name = "FILE", num_args = 1..)]
    trace: Vec<PathBuf>,
    /// Its public values, or a file of them
    #[arg(long, value_name = "N|FILE", num_args = 1.., requires = "trace", allow_negative_numbers = true)]
    public: Vec<String>,
}

/// What one trace file must hold.
#[derive(Clone, Copy)]
struct Shape<'a> {
    name: &'a str,
    width: usize,
    height: usize,
    prime: u32,
}

impl InstanceArgs {
    /// The instance of the one AIR among `workloads`, if a trace is given.
    pub fn read(&self, workloads: &[Workload]) -> Outcome<Option<Instance>> {
        if self.trace.is_empty() {
            return Ok(None);
        }
        let [stark] = Vec::from_iter(workloads.iter().filter_map(Workload::air))[..] else {
            return Err(Failure::input(anyhow!(
                "--trace needs one --workload whose protocol is \"air\""
            )));
        };
        let (tables, prime) = (stark.constraints().widths(), stark.field().prime());
        if self.trace.len() != tables.len() {
            let names = Vec::from_iter(tables.map(|(name, _)| name));
            return Err(Failure::input(anyhow!(
                "--trace needs a file for each of the tables {names:?}"
            )));
        }
        let public_values = self.public_values(stark)?;
        let shapes = tables.zip(stark.heights()).map(|((name, width), height)| Shape {
            name,
            width,
            height,
            prime,
        });
        let traces = shapes.zip(&self.trace).map(|(shape, path)| shape.read(path));
        Ok(Some(Instance::new(public_values, traces.collect::<Outcome<_>>()?)))
    }

    fn public_values(&self, stark: &Stark) -> Outcome<Vec<u32>> {
        let (count, prime) = (stark.constraints().public_values(), stark.field().prime());
        let values = match &self.public[..] {
            [file] if file.parse::<u64>().is_err() && Path::new(file).is_file() => {
                numbers::read(Path::new(file), count, prime)?
            }
            given => (given.iter().flat_map(|text| numbers::words(text)))
                .map(|word| numbers::number(word, prime))
                .collect::<Result<_, _>>()
                .map_err(|fault| Failure::input(anyhow!("--public: {fault}, or name a file")))?,
        };
        let found = values.len();
        let wrong = || {
            Failure::input(anyhow!(
                "the workload needs {count} public values, and --public has {found}"
            ))
        };
        (found == count).then_some(values).ok_or_else(wrong)
    }
}

impl Shape<'_> {
    fn read(&self, path: &Path) -> Outcome<Vec<u32>> {
        let limit = numbers::file_limit(self.width * (self.height + 2));
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let cells = if extension == "bin" || extension == "raw" {
            self.words(&files::read(path, limit)?)
        } else {
            let hint = |failure: Failure| failure.hint("a file of raw words ends in .bin");
            self.text(&files::read_text(path, limit).map_err(hint)?)
        };
        cells.with_context(|| path.display().to_string()).map_err(Failure::input)
    }

    fn words(&self, bytes: &[u8]) -> anyhow::Result<Vec<u32>> {
        let (Self { name, width, height, prime }, found) = (*self, bytes.len());
        let needed = 4 * width * height;
        ensure!(
            found == needed,
            "it has {found} bytes, and table {name:?} needs {needed}: {height} rows of {width} words"
        );
        let cells: Vec<_> = bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect();
        if let Some(at) = cells.iter().position(|&cell| cell >= prime) {
            bail!(
                "row {}, column {} is not below {prime}; words are little-endian",
                at / width,
                at % width
            );
        }
        Ok(cells)
    }

    /// A line of CSV is a row, and so is an inner array of JSON.
    fn text(&self, text: &str) -> anyhow::Result<Vec<u32>> {
        let Self { name, width, height, prime } = *self;
        let json = text.trim_start().starts_with(['[', '{']);
        if json {
            serde_json::from_str::<Vec<IgnoredAny>>(text)
                .context("it is not a JSON array of rows")?;
        }
        let (unit, first) = if json { ("row", 0) } else { ("line", 1) };
        let ends: &[char] = if json {
            &[']']
        } else if text.contains('\n') {
            &['\n']
        } else {
            &['\r']
        };
        let (mut cells, mut heading) = (Vec::new(), None);
        for (place, row) in
            (first..).zip(text.split(ends)).filter(|(_, row)| !row.trim().starts_with('#'))
        {
            let row = numbers::words(row).map(|word| numbers::number(word, prime));
            match row.collect::<Result<Vec<_>, _>>() {
                // A title or a header. If it was a row with a mistake, a row will be missing.
                Err(fault) if cells.is_empty() && !json => {
                    heading = Some(anyhow!("{unit} {place}: {fault}"))
                }
                Err(fault) => bail!("{unit} {place}: {fault}"),
                Ok(row) if [0, width, width * height].contains(&row.len()) => cells.extend(row),
                Ok(row) => bail!(
                    "{unit} {place} has {} numbers, and table {name:?} has {width} columns",
                    row.len()
                ),
            }
        }
        let found = cells.len() / width;
        let count = format!("it has {found} rows of numbers, and table {name:?} has {height}");
        match heading {
            _ if found == height => Ok(cells),
            Some(fault) if found < height => Err(fault.context(count)),
            _ => Err(anyhow!(count)),
        }
    }
}
