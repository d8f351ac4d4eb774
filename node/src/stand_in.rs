//! Solidity that does what the precompiles do, for tools that bring their own EVM.

use alloy_primitives::{Bytes, U256, hex};
use extfield_precompiles::{Field, PrecompileSet};

/// One Solidity file with a stand-in for every precompile, and a library that puts them in place
/// with forge's `vm.etch`.
pub const STAND_IN_SOURCE: &str = include_str!("../stand-in/StandIn.sol");

const RUNTIME: &str = include_str!("../stand-in/StandIn.hex");

/// The stand-in for `address`, which refuses the fields and flags that `set` leaves out. Its layout
/// is that of `StandIns.code`.
pub fn code(set: &PrecompileSet, address: u16) -> Bytes {
    let mut served = [U256::ZERO; Field::ALL.len()];
    for (operation, flags, field, _) in set.entries() {
        if operation.address(field) == Some(address) {
            served[field as usize].set_bit(flags as usize, true);
        }
    }
    let mut code = hex::decode(RUNTIME.trim_end()).expect("the compiler writes hex");
    let words = [U256::from(address)].into_iter().chain(served);
    code.extend(words.flat_map(|word| word.to_be_bytes::<32>()));
    code.into()
}
