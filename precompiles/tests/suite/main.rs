//! One suite for every operation, field and backend.

mod arithmetic;
mod checklist;
mod schoolbook;
mod sets;
