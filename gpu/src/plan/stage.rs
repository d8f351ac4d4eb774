//! The stages of a Circle STARK, and the sizes at which they race.

use extfield_prover::circle::{Parameters, Stark};

/// A stage races after all those before it, so the largest sizes would take the CPU too long.
const MAX_LOG_SIZE: usize = 25;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stage {
    Trace,
    Quotient,
    Evaluate,
    Deep,
    Fri,
}

impl Stage {
    pub const ALL: [Self; 5] = [Self::Trace, Self::Quotient, Self::Evaluate, Self::Deep, Self::Fri];

    pub fn name(self) -> &'static str {
        match self {
            Self::Trace => "circle-trace",
            Self::Quotient => "circle-quotient",
            Self::Evaluate => "circle-evaluate",
            Self::Deep => "circle-deep",
            Self::Fri => "circle-fri",
        }
    }
}

/// The parameters that the stages' times depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CircleShape {
    pub log_rows: usize,
    pub columns: usize,
    pub log_inv_rate: usize,
    pub digest_bytes: usize,
}

impl CircleShape {
    pub fn of(stark: &Stark) -> Self {
        let &Parameters { log_rows, columns, log_inv_rate, digest_bytes, .. } = stark.parameters();
        Self { log_rows, columns, log_inv_rate, digest_bytes }
    }

    /// Of the extended trace.
    pub fn log_size(self) -> usize {
        self.log_rows + self.log_inv_rate + self.columns.ilog2() as usize
    }

    pub fn cut(self, max_log_size: usize) -> Self {
        let excess = self.log_size().saturating_sub(max_log_size.min(MAX_LOG_SIZE));
        Self { log_rows: self.log_rows.saturating_sub(excess).max(2), ..self }
    }
}
