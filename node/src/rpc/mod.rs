//! The JSON-RPC methods. A method converts types and calls the chain.

mod accounts;
mod api;
mod blocks;
mod building;
mod calls;
mod convert;
mod dispatch;
mod fault;
mod fees;
mod filters;
mod info;
mod installed;
mod mining;
mod params;
mod past;
mod pool;
mod rewind;
mod send;
mod signing;
mod state;
mod subscriptions;
mod traces;

pub use self::api::{Api, Reply};
pub use self::fault::Fault;
pub use self::params::Params;
pub use self::subscriptions::{Subscriber, Subscription};
