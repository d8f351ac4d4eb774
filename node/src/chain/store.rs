//! The journal in an SQLite file.
//!
//! Each write is one transaction in the write-ahead log, which outlives a killed process.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use alloy_primitives::keccak256;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, ErrorCode, params};

use super::history::{Entry, History};
use crate::error::StoreError;
use crate::fork::Upstream;
use crate::rules::Rules;
use crate::state::State;

const APPLICATION_ID: [u8; 4] = *b"extf";
/// Version 2 only adds kinds of entries.
const VERSION: u32 = 2;

const SCHEMA: &str = "
    CREATE TABLE settings (position INTEGER PRIMARY KEY, name TEXT NOT NULL, value TEXT NOT NULL);
    CREATE TABLE journal (position INTEGER PRIMARY KEY, entry BLOB NOT NULL, checksum BLOB NOT NULL);
";

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked) => Self::InUse,
            Some(
                ErrorCode::CannotOpen
                | ErrorCode::DiskFull
                | ErrorCode::PermissionDenied
                | ErrorCode::ReadOnly
                | ErrorCode::SystemIoFailure,
            ) => Self::Io(error.to_string()),
            _ => Self::Damaged(error.to_string()),
        }
    }
}

/// Where a chain is kept.
#[derive(Clone)]
pub struct Database {
    pub path: PathBuf,
    /// An old file's precompiles replace those of the rules, and need not equal them.
    pub sets_precompiles: bool,
}

pub struct Store(Option<Connection>);

impl Store {
    /// Fills a new file from `history`, or `history` from an old file. A refused file is left
    /// as it was. A fork's file keeps its pinned block, which `fork_block` must not contradict.
    pub fn open(
        database: &Database,
        rules: &mut Rules,
        history: &mut History,
        fork_block: Option<i64>,
    ) -> Result<Self, StoreError> {
        // SQLite gives some relative names, such as `:memory:`, a meaning of their own.
        let path = std::path::absolute(&database.path)
            .map_err(|error| StoreError::Io(error.to_string()))?;
        // SQLite keeps the log beside the file that a link leads to.
        let path = path.canonicalize().unwrap_or(path);
        check_header(&path)?;
        let mut log = path.clone().into_os_string();
        log.push("-wal");
        let crashed = Path::new(&log).exists();

        let mut connection = Connection::open(&path)?;
        // Closing folds a crashed run's log into the file, which a refusal must not do.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, crashed)?;
        connection.busy_timeout(Duration::ZERO)?;
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
        if connection.pragma_query_value(None, "page_count", |row| row.get::<_, i64>(0))? == 0 {
            create(&mut connection, rules, history)?;
        } else {
            let upstream = history.head().state.remote().map(|remote| remote.upstream.clone());
            *history = read(&connection, rules, database.sets_precompiles, upstream.as_ref())?;
            upstream.map_or(Ok(()), |upstream| check_fork(history, &upstream, fork_block))?;
        }
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, false)?;
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.pragma_update(None, "synchronous", "NORMAL")?;
        // Takes the write lock, which the exclusive mode then keeps from other nodes.
        connection
            .execute_batch(&format!("BEGIN EXCLUSIVE; PRAGMA user_version = {VERSION}; COMMIT"))?;
        Ok(Self(Some(connection)))
    }

    /// Replaces the entries from `position` on, all at once or not at all.
    pub fn rewrite_from(&mut self, position: usize, entries: &[Entry]) -> Result<(), StoreError> {
        let closed = || StoreError::Io("the node is stopping".into());
        let transaction = self.0.as_mut().ok_or_else(closed)?.transaction()?;
        transaction
            .prepare_cached("DELETE FROM journal WHERE position >= ?")?
            .execute([position as i64])?;
        insert(&transaction, position, entries)?;
        Ok(transaction.commit()?)
    }

    pub fn close(&mut self) {
        self.0 = None;
    }
}

/// Keeps SQLite away from other programs' files, since merely opening one can repair or change it.
fn check_header(path: &Path) -> Result<(), StoreError> {
    let mut header = Vec::new();
    match File::open(path).and_then(|file| file.take(72).read_to_end(&mut header)) {
        Ok(0) => Ok(()),
        Ok(_)
            if header.starts_with(b"SQLite format 3\0")
                && header.get(68..) == Some(&APPLICATION_ID) =>
        {
            Ok(())
        }
        Ok(_) => Err(StoreError::Foreign),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(StoreError::Io(error.to_string())),
    }
}

fn check_fork(
    history: &History,
    upstream: &Upstream,
    asked: Option<i64>,
) -> Result<(), StoreError> {
    let pinned = history.first();
    if let Some(asked) = asked.filter(|&asked| asked >= 0 && asked as u64 != pinned) {
        return Err(StoreError::Settings(format!(
            "it was made with --fork-block-number {pinned}, not {asked}"
        )));
    }
    let block = upstream
        .block(Some(pinned as i64))
        .map_err(|error| StoreError::Settings(error.to_string()))?;
    let other = || {
        StoreError::Settings(format!(
            "it forks another chain: block {pinned} is not the upstream's"
        ))
    };
    history.number_of(block.hash).map(drop).ok_or_else(other)
}

fn create(connection: &mut Connection, rules: &Rules, history: &History) -> Result<(), StoreError> {
    let transaction = connection.transaction()?;
    transaction.pragma_update(None, "application_id", i32::from_be_bytes(APPLICATION_ID))?;
    transaction.pragma_update(None, "user_version", VERSION)?;
    transaction.execute_batch(SCHEMA)?;
    for (position, (name, value)) in (0..).zip(rules.settings()) {
        transaction
            .execute("INSERT INTO settings VALUES (?, ?, ?)", params![position, name, value])?;
    }
    insert(&transaction, 0, history.journal())?;
    Ok(transaction.commit()?)
}

fn insert(connection: &Connection, first: usize, entries: &[Entry]) -> Result<(), StoreError> {
    let mut statement = connection.prepare_cached("INSERT INTO journal VALUES (?, ?, ?)")?;
    for (position, entry) in (first as i64..).zip(entries) {
        let bytes = entry.encode();
        statement.execute(params![position, bytes, keccak256(&bytes).as_slice()])?;
    }
    Ok(())
}

fn read(
    connection: &Connection,
    rules: &mut Rules,
    sets_precompiles: bool,
    upstream: Option<&Arc<Upstream>>,
) -> Result<History, StoreError> {
    let version = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if !(1..=VERSION).contains(&version) {
        return Err(StoreError::Version { found: version, newest: VERSION });
    }
    let verdict: String = connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))?;
    if verdict != "ok" {
        return Err(StoreError::Damaged(verdict.replace('\n', " ")));
    }
    let mut settings = connection.prepare("SELECT value FROM settings ORDER BY position")?;
    let settings: Vec<String> =
        settings.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
    rules.adopt_precompiles(&settings, sets_precompiles);
    rules.check_settings(&settings).map_err(StoreError::Settings)?;

    // Each entry has its checksum, so only the last root is computed. Hashing the state of every
    // block would grow faster than the file.
    let (mut history, mut last) = (History::default(), None);
    let mut journal =
        connection.prepare("SELECT position, entry, checksum FROM journal ORDER BY position")?;
    let mut rows = journal.query([])?;
    while let Some(row) = rows.next()? {
        let (position, entry, checksum): (i64, Vec<u8>, Vec<u8>) = row.try_into()?;
        let expected = history.journal().len();
        if position != expected as i64 || keccak256(&entry).as_slice() != checksum {
            return Err(StoreError::Damaged(format!("entry {expected} is missing or altered")));
        }
        match (expected, History::is_fork(&entry), upstream) {
            (0, true, None) => {
                return Err(StoreError::Settings(
                    "it holds a fork; give its --fork-url again".into(),
                ));
            }
            (0, false, Some(_)) => {
                return Err(StoreError::Settings("it was made without --fork-url".into()));
            }
            _ => {}
        }
        let put_off = |state: &State, root| {
            last = Some((state.clone(), root));
            true
        };
        history.replay(&entry, upstream, put_off).map_err(StoreError::Damaged)?;
    }
    if last.is_some_and(|(state, root)| state.root() != root) {
        return Err(StoreError::Damaged("wrong state root in the last block".into()));
    }
    if history.journal().is_empty() || history.head().state.is_lost() {
        return Err(StoreError::Damaged("no block with a state".into()));
    }
    Ok(history)
}
