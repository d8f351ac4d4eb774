//! One suite for every operation, field and backend.

mod arithmetic;
mod binary;
mod checklist;
mod mulfield;
mod schoolbook;
mod sets;
