//! The binary proof system, through its public interface.

mod air;
mod cheats;
mod files;
mod keccak;
mod opening;
mod small;
