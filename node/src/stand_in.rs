//! Solidity that does what the precompiles do, for tools that bring their own EVM.

use alloy_primitives::{Bytes, hex};
use extfield_precompiles::PrecompileSet;

/// One Solidity file with a stand-in for every precompile, and a library that puts them in place
/// with forge's `vm.etch`.
pub const STAND_IN_SOURCE: &str = include_str!("../stand-in/StandIn.sol");

const RUNTIME: &str = include_str!("../stand-in/StandIn.hex");

/// The stand-in for `address`, which refuses the fields and flags that `set` leaves out.
pub fn code(set: &PrecompileSet, address: u16) -> Bytes {
    let mut served = 0u128;
    for (operation, flags, field, _) in set.entries() {
        if operation.address(field) == Some(address) {
            let [prime, degree] = field.id().to_be_bytes().map(u32::from);
            served |= 1 << (36 * prime + 4 * degree + flags);
        }
    }
    let mut code = hex::decode(RUNTIME.trim_end()).expect("the compiler writes hex");
    code.extend([u128::from(address), served].map(u128::to_be_bytes).as_flattened());
    code.into()
}
