//! Every file that a user brings is opened here.

mod calldata;
mod references;

pub use self::references::Input;
