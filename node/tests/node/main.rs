//! Tests of the node through its JSON-RPC interface.

mod calls;
mod contracts;
mod database;
mod events;
mod forks;
mod genesis;
mod history;
mod mulfield;
mod pool;
mod safety;
mod stand_in;
mod standard;
mod traces;

use alloy_primitives::{Address, B256, U64, U256};
use extfield_node::{Client, ClientError, Config, Hardfork, Node, Rules, dev_accounts};
use extfield_precompiles::PrecompileSet;
use serde_json::{Value, json};

/// The published prices never change, so tests may pin their gas.
fn rules(hardfork: Hardfork) -> Rules {
    Rules::new(hardfork, PrecompileSet::published())
}

fn account(index: usize) -> Address {
    dev_accounts().nth(index).unwrap().0
}

/// A running node, with a client that panics at what a test does not expect.
struct Dev {
    node: Node,
    client: Client,
}

impl Dev {
    fn start() -> Self {
        Self::with(Config::new(rules(Hardfork::Osaka)))
    }

    fn with(config: Config) -> Self {
        let node = Node::start(config).unwrap();
        Self { client: node.client(), node }
    }

    #[track_caller]
    fn ask(&self, method: &str, params: Value) -> Value {
        self.client.request(method, params).unwrap()
    }

    /// Asserts that a request fails with this code and with a message that holds `words`.
    #[track_caller]
    fn refuses(&self, method: &str, params: Value, code: i64, words: &str) -> Option<Value> {
        match self.client.request::<Value>(method, params) {
            Err(ClientError::Rpc { code: found, message, data }) => {
                assert!(found == code && message.contains(words), "{method}: {found} {message}");
                data
            }
            other => panic!("{method} gave {other:?}"),
        }
    }

    #[track_caller]
    fn send(&self, request: Value) -> B256 {
        self.client.request("eth_sendTransaction", json!([request])).unwrap()
    }

    fn receipt(&self, hash: B256) -> Value {
        self.ask("eth_getTransactionReceipt", json!([hash]))
    }

    fn block(&self, tag: impl serde::Serialize) -> Value {
        self.ask("eth_getBlockByNumber", json!([tag, false]))
    }

    fn height(&self) -> u64 {
        number(&self.ask("eth_blockNumber", json!([])))
    }

    fn balance(&self, address: Address, block: impl serde::Serialize) -> U256 {
        self.client.request("eth_getBalance", json!([address, block])).unwrap()
    }

    fn deploy(&self, runtime: &[u8]) -> Address {
        self.client.deploy(&contracts::initcode(runtime)).unwrap().0
    }
}

#[track_caller]
fn number(quantity: &Value) -> u64 {
    serde_json::from_value::<U64>(quantity.clone()).unwrap().to()
}
