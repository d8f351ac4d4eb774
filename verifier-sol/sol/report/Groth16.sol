// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice The check of a Groth16 proof on BN254 with two public inputs, to measure its gas.
/// @dev Every point of the key is a generator, so anyone can make a proof. A real key costs the same.
contract Groth16 {
    uint256 private constant ORDER = 0x30644e72e131a029b85045b68181585d2833e84879b9709143e1f593f0000001;
    uint256 private constant G2_X1 = 0x198e9393920d483a7260bfb731fb5d25f1aa493335a9e71297e485b7aef312c2;
    uint256 private constant G2_X0 = 0x1800deef121f1e76426a00665e5c4479674322d4f75edadd46debd5cd992f6ed;
    uint256 private constant G2_Y1 = 0x090689d0585ff075ec9e99ad690c3395bc4b313370b38ef355acdadcd122975b;
    uint256 private constant G2_Y0 = 0x12c85ea5db8c6deb4aab71808dcb408fe3d1e7690c43d37b4ce6cc0166fa7daa;

    /// @notice Whether e(-A, B) e(alpha, beta) e(X, gamma) e(C, delta) is one, where X sums the inputs' points.
    /// @param proof -A, B and C, as EIP-197 encodes them.
    function verify(uint256[8] calldata proof, uint256[2] calldata inputs) external view returns (bool ok) {
        ok = true;
        assembly ("memory-safe") {
            function withKey(pair) {
                mstore(add(pair, 0x40), G2_X1)
                mstore(add(pair, 0x60), G2_X0)
                mstore(add(pair, 0x80), G2_Y1)
                mstore(add(pair, 0xa0), G2_Y0)
            }
            let pairs := mload(0x40)
            let sum := add(pairs, 0x180)
            mstore(sum, 1)
            mstore(add(sum, 0x20), 2)
            for { let i := 0 } lt(i, 0x40) { i := add(i, 0x20) } {
                let input := calldataload(add(inputs, i))
                mstore(add(sum, 0x40), 1)
                mstore(add(sum, 0x60), 2)
                mstore(add(sum, 0x80), input)
                ok := and(ok, lt(input, ORDER))
                ok := and(ok, staticcall(gas(), 7, add(sum, 0x40), 0x60, add(sum, 0x40), 0x40))
                ok := and(ok, staticcall(gas(), 6, sum, 0x80, sum, 0x40))
            }
            calldatacopy(pairs, proof, 0xc0)
            mstore(add(pairs, 0xc0), 1)
            mstore(add(pairs, 0xe0), 2)
            withKey(add(pairs, 0xc0))
            withKey(sum)
            calldatacopy(add(pairs, 0x240), add(proof, 0xc0), 0x40)
            withKey(add(pairs, 0x240))
            ok := and(ok, staticcall(gas(), 8, pairs, 0x300, pairs, 0x20))
            ok := and(ok, eq(mload(pairs), 1))
        }
    }
}
