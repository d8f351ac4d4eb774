-- Version 1. Rows are only added: the latest race of a key is its plan.
CREATE TABLE races (
    id INTEGER PRIMARY KEY,
    raced_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ')),
    device TEXT NOT NULL,
    driver TEXT NOT NULL,
    processor TEXT NOT NULL,
    shader_hash TEXT NOT NULL,
    protocol_hash TEXT NOT NULL,
    stage TEXT NOT NULL,
    field TEXT NOT NULL,
    hash TEXT NOT NULL,
    log_size INTEGER NOT NULL,
    log_inv_rate INTEGER NOT NULL,
    leaf_bytes INTEGER NOT NULL,
    digest_bytes INTEGER NOT NULL,
    arity INTEGER NOT NULL,
    rounds INTEGER NOT NULL,
    -- The moving average of the winner's times in real proofs.
    live_seconds REAL,
    live_samples INTEGER NOT NULL DEFAULT 0,
    drifted INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE entries (
    race INTEGER NOT NULL REFERENCES races,
    candidate TEXT NOT NULL,
    median_seconds REAL,
    p95_seconds REAL,
    fault TEXT,
    winner INTEGER NOT NULL,
    PRIMARY KEY (race, candidate)
) STRICT;
