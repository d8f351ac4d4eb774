//! Finding where a token keeps a balance or an allowance.

use alloy_primitives::{Address, B256, U256};
use alloy_rpc_types_eth::TransactionRequest;
use alloy_rpc_types_eth::state::StateOverridesBuilder;

use super::simulation::{Overrides, Simulation};
use crate::chain::Chain;
use crate::error::{ChainError, Result};

/// More than any getter reads.
const MOST_SLOTS: usize = 64;

/// The slot that `token` returns for `getter`, and the account that holds it, which a proxy may make another.
pub fn slot_behind(chain: &Chain, token: Address, getter: Vec<u8>) -> Result<(Address, U256)> {
    let (head, request) =
        (chain.head(), TransactionRequest::default().to(token).input(getter.into()));
    let run = |state| {
        Simulation::new(&chain.rules, &head, request.clone(), Overrides { state, block: None })
    };
    let touched = run(None)?.access_list()?.access_list.0;
    // Not the wanted amount, which the getter might return whatever the slot holds.
    let marker = B256::from(U256::from(0x1357_9bdf_0246_8ace_u64));
    for (address, key) in touched
        .iter()
        .flat_map(|item| item.storage_keys.iter().map(|&key| (item.address, key)))
        .take(MOST_SLOTS)
    {
        let marked =
            StateOverridesBuilder::default().with_state_diff(address, [(key, marker)]).build();
        match run(Some(marked))?.uncapped().call() {
            Ok(output) if output.starts_with(marker.as_slice()) => {
                return Ok((address, key.into()));
            }
            Err(error @ ChainError::State(_)) => return Err(error),
            _ => {}
        }
    }
    Err(ChainError::invalid(format!(
        "{token} is no ERC-20 token that keeps this amount in one storage slot"
    )))
}
