//! The plan file: every race, in SQLite.

use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use etcetera::BaseStrategy;
use rusqlite::TransactionBehavior::Immediate;
use rusqlite::{Connection, OpenFlags, Row, Transaction, params};
use serde::Serialize;

use super::{Entry, Key, Machine};
use crate::error::{Error, Result};

/// `EXTP`: tells a plan from another program's database.
const APPLICATION_ID: i32 = 0x4558_5450;
const SCHEMA_VERSION: i32 = 1;
/// How long to wait for another process. Each transaction takes milliseconds.
const PATIENCE: Duration = Duration::from_secs(3);

/// The weight of a new sample in the moving average.
const SMOOTHING: f64 = 0.2;
const LEAST_SAMPLES: u32 = 8;
const DRIFT: f64 = 0.25;

/// An open plan file.
pub struct Plan {
    connection: Connection,
    path: PathBuf,
}

/// The latest race of one step.
#[derive(Clone, Debug, Serialize)]
pub struct Race {
    #[serde(skip)]
    pub(crate) id: i64,
    /// The step.
    #[serde(flatten)]
    pub key: Key,
    /// When it ran, in UTC.
    pub raced_at: String,
    /// Every candidate.
    pub entries: Vec<Entry>,
    /// The moving average of the winner's times in real proofs.
    pub live_seconds: Option<f64>,
    /// How many such times there have been.
    pub live_samples: u32,
    /// Why it should be raced again.
    pub stale: Option<Staleness>,
}

/// Why a race no longer speaks for this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Staleness {
    /// Live timings have left the raced time. The winner is still followed.
    Drifted,
    /// The driver, the processor, the kernels or the protocol has changed. It is not followed.
    Outdated,
}

impl fmt::Display for Staleness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Drifted { "drifted" } else { "outdated" })
    }
}

impl Race {
    /// The entry that won.
    pub fn winner(&self) -> Option<&Entry> {
        self.entries.iter().find(|entry| entry.winner)
    }
}

impl Plan {
    /// `file`, or else `extfield/plan.sqlite` in the user's cache folder.
    pub fn path(file: Option<&Path>) -> Result<PathBuf> {
        if let Some(file) = file {
            return Ok(file.into());
        }
        let folders = etcetera::choose_base_strategy()
            .map_err(|_| Error::Input("there is no home folder; name a plan file".into()))?;
        Ok(folders.cache_dir().join("extfield").join("plan.sqlite"))
    }

    /// Opens the file, or makes it. Anything but a plan of this version is refused and left alone.
    pub fn open(path: &Path) -> Result<Self> {
        let open = || -> Result<Connection, Box<dyn std::error::Error>> {
            // An absolute path is never one of SQLite's special names.
            let path = std::path::absolute(path)?;
            if path.exists() && !path.is_file() {
                return Err("it is not a plain file".into());
            }
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE;
            let mut connection = Connection::open_with_flags(path, flags)?;
            connection.busy_timeout(PATIENCE)?;
            if identity(&connection)? == BLANK {
                let transaction = connection.transaction_with_behavior(Immediate)?;
                // Another process may have got here first.
                if identity(&transaction)? == BLANK {
                    transaction.execute_batch(include_str!("schema.sql"))?;
                    transaction.pragma_update(None, "application_id", APPLICATION_ID)?;
                    transaction.pragma_update(None, "user_version", SCHEMA_VERSION)?;
                }
                transaction.commit()?;
            }
            match identity(&connection)? {
                (APPLICATION_ID, SCHEMA_VERSION, _) => Ok(connection),
                (APPLICATION_ID, version, _) => Err(format!(
                    "its version is {version}, and this release reads version {SCHEMA_VERSION}"
                ))?,
                _ => Err("it is another program's database")?,
            }
        };
        Ok(Self { connection: open().map_err(|fault| failed(path, fault))?, path: path.into() })
    }

    fn write(&mut self, change: impl FnOnce(&Transaction) -> rusqlite::Result<()>) -> Result<()> {
        let transaction = self.connection.transaction_with_behavior(Immediate);
        let done = transaction.and_then(|open| change(&open).and_then(|()| open.commit()));
        done.map_err(|fault| failed(&self.path, fault))
    }

    /// Adds a race, which becomes the plan for its step.
    pub fn record(&mut self, machine: &Machine, key: &Key, entries: &[Entry]) -> Result<()> {
        self.write(|transaction| {
            transaction.execute(
                "INSERT INTO races (device, driver, processor, shader_hash, protocol_hash, stage,
                    field, hash, log_size, log_inv_rate, leaf_bytes, digest_bytes, arity, rounds)
                 VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    machine.device,
                    machine.driver,
                    machine.processor,
                    machine.shader_hash,
                    machine.protocol_hash,
                    key.stage,
                    key.field,
                    key.hash,
                    key.log_size,
                    key.log_inv_rate,
                    key.leaf_bytes,
                    key.digest_bytes,
                    key.arity,
                    key.rounds,
                ],
            )?;
            let race = transaction.last_insert_rowid();
            for Entry { candidate, median_seconds, p95_seconds, fault, winner } in entries {
                transaction.execute(
                    "INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)",
                    params![race, candidate, median_seconds, p95_seconds, fault, winner],
                )?;
            }
            Ok(())
        })
    }

    /// Feeds live times, in seconds, into their races' averages. A drift marks a race for good.
    pub(crate) fn observe(&mut self, samples: &[(i64, f64)]) -> Result<()> {
        self.write(|transaction| {
            for (race, seconds) in samples {
                transaction.execute(
                    "UPDATE races SET live_samples = live_samples + 1,
                        live_seconds = coalesce(live_seconds + ?3 * (?2 - live_seconds), ?2)
                     WHERE id = ?1",
                    params![race, seconds, SMOOTHING],
                )?;
                transaction.execute(
                    "UPDATE races SET drifted = 1 FROM entries
                     WHERE id = ?1 AND race = id AND winner AND live_samples >= ?2
                        AND abs(live_seconds - median_seconds) >= ?3 * median_seconds",
                    params![race, LEAST_SAMPLES, DRIFT],
                )?;
            }
            Ok(())
        })
    }

    /// For each step raced on this device, its latest race on this very machine, or else its
    /// latest, which is outdated.
    pub fn races(&self, machine: &Machine) -> Result<Vec<Race>> {
        let read = || -> rusqlite::Result<Vec<Race>> {
            let mut races = self.connection.prepare(
                "SELECT *, (driver, processor, shader_hash, protocol_hash) = (?2, ?3, ?4, ?5)
                    AS current FROM races WHERE device = ?1 ORDER BY current, id",
            )?;
            let Machine { device, driver, processor, shader_hash, protocol_hash } = machine;
            let rows =
                races.query_map([device, driver, processor, shader_hash, protocol_hash], race)?;
            let mut latest = BTreeMap::new();
            for race in rows {
                let race = race?;
                latest.insert(race.key.clone(), race);
            }
            let mut entries =
                self.connection.prepare("SELECT * FROM entries WHERE race = ? ORDER BY rowid")?;
            let with_entries = |race: Race| {
                let entries = entries.query_map([race.id], entry)?.collect::<Result<_, _>>()?;
                Ok(Race { entries, ..race })
            };
            latest.into_values().map(with_entries).collect()
        };
        read().map_err(|fault| failed(&self.path, fault))
    }
}

const BLANK: (i32, i32, bool) = (0, 0, false);

/// The program, the schema's version, and whether there are tables.
fn identity(connection: &Connection) -> rusqlite::Result<(i32, i32, bool)> {
    let query = "SELECT application_id, user_version, EXISTS (SELECT * FROM sqlite_schema)
                 FROM pragma_application_id, pragma_user_version";
    connection.query_row(query, [], |row| row.try_into())
}

fn failed(path: &Path, fault: impl fmt::Display) -> Error {
    Error::Plan { path: path.into(), fault: fault.to_string() }
}

fn race(row: &Row) -> rusqlite::Result<Race> {
    Ok(Race {
        id: row.get("id")?,
        key: Key {
            stage: row.get("stage")?,
            field: row.get("field")?,
            hash: row.get("hash")?,
            log_size: row.get("log_size")?,
            log_inv_rate: row.get("log_inv_rate")?,
            leaf_bytes: row.get("leaf_bytes")?,
            digest_bytes: row.get("digest_bytes")?,
            arity: row.get("arity")?,
            rounds: row.get("rounds")?,
        },
        raced_at: row.get("raced_at")?,
        entries: Vec::new(),
        live_seconds: row.get("live_seconds")?,
        live_samples: row.get("live_samples")?,
        stale: match (row.get("current")?, row.get("drifted")?) {
            (false, _) => Some(Staleness::Outdated),
            (true, true) => Some(Staleness::Drifted),
            (true, false) => None,
        },
    })
}

fn entry(row: &Row) -> rusqlite::Result<Entry> {
    Ok(Entry {
        candidate: row.get("candidate")?,
        median_seconds: row.get("median_seconds")?,
        p95_seconds: row.get("p95_seconds")?,
        fault: row.get("fault")?,
        winner: row.get("winner")?,
    })
}
