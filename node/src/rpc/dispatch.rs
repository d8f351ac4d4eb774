//! Finding the method that a request names.

use std::sync::Arc;

use super::api::{Api, Methods, Reply, reply};
use super::params::Params;
use super::subscriptions::Subscriber;
use super::{
    accounts, blocks, building, calls, fees, filters, info, mining, past, pool, rewind, send,
    signing, state, traces,
};
use crate::budget::Budget;
use crate::chain::Chain;
use crate::error::{ChainError, Result};

impl Api {
    pub fn new(chain: Arc<Chain>, stand_ins: bool) -> Self {
        let mut methods = Methods::default();
        for register in [
            accounts::register,
            blocks::register,
            building::register,
            calls::register,
            fees::register,
            filters::register,
            info::register,
            mining::register,
            pool::register,
            rewind::register,
            send::register,
            signing::register,
            state::register,
            traces::register,
        ] {
            register(&mut methods);
        }
        let (filters, last_subscription) = Default::default();
        Self { chain, budget: Budget::new(), filters, stand_ins, last_subscription, methods }
    }

    /// It may take long. Only a WebSocket has a `subscriber`.
    pub fn call(
        &self,
        name: &str,
        params: Params,
        subscriber: Option<&Subscriber>,
    ) -> Result<Reply<'_>> {
        match (name, subscriber) {
            ("eth_subscribe", Some(subscriber)) => {
                return subscriber.subscribe(self, params).map(reply);
            }
            ("eth_unsubscribe", Some(subscriber)) => {
                return subscriber.unsubscribe(params).map(reply);
            }
            ("eth_subscribe" | "eth_unsubscribe", None) => {
                return Err(ChainError::invalid("subscriptions need a WebSocket"));
            }
            _ => {}
        }
        let unknown = || ChainError::UnknownMethod(format!("{name:.100}"));
        let (method, _) = self.methods.find(name).ok_or_else(unknown)?;
        match past::ask_upstream(&self.chain, name, params)? {
            Some(result) => Ok(reply(result)),
            None => method(self, params),
        }
    }

    /// What [`Self::call`] gives, or nothing if that could take long.
    pub fn call_at_once(&self, name: &str, params: Params) -> Option<Result<Reply<'_>>> {
        match name {
            "eth_call" => calls::call_if_brief(self, params),
            "eth_getTransactionReceipt" => {
                blocks::receipt_if_brief(self, params).map(|receipt| Ok(reply(receipt)))
            }
            _ => self.methods.find_quick(name).map(|method| method(self, params)),
        }
    }
}
