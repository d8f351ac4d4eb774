// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

/// @notice Checks one BLS aggregate through EIP-2537, for the report to compare with. It is not post-quantum.
/// @dev The scheme is that of Ethereum's consensus layer. Points have EIP-2537's encoding.
contract Bls {
    /// @dev The scheme's tag, and then its length.
    // solhint-disable-next-line gas-small-strings
    bytes private constant TAG = "BLS_SIG_BLS12381G2_XMD:SHA-256_SSWU_RO_POP_\x2b";
    bytes private constant PRIME = hex"000000000000000000000000000000001a0111ea397fe69a4b1ba7b6434bacd7"
        hex"64774b84f38512bf6730d2a0f6b0f6241eabfffeb153ffffb9feffffffffaaab";
    bytes private constant MINUS_GENERATOR = hex"0000000000000000000000000000000017f1d3a73197d7942695638c4fa9ac0f"
        hex"c3688c4f9774b905a14e3a3f171bac586c55e83ff97a1aeffb3af00adb22c6bb"
        hex"00000000000000000000000000000000114d1d6855d545a8aa7d76c8cf2e21f2"
        hex"67816aef1db507c96655b9d5caac42364e6f38ba0ecb751bad54dcd6b939c2ca";
    address private constant MODEXP = address(0x05);
    address private constant G2_ADD = address(0x0d);
    address private constant PAIRING = address(0x0f);
    address private constant MAP_TO_G2 = address(0x11);

    /// @notice A point is not in its group, or the chain lacks EIP-2537.
    error PrecompileFailed();

    /// @notice Whether the members whose keys add up to `key` all signed `message`.
    /// @dev The caller must know that sum, and that each member has shown that it holds its key.
    function verify(bytes32 message, bytes32[4] calldata key, bytes32[8] calldata signature)
        external
        view
        returns (bool)
    {
        // The point at infinity would pass for any message.
        if (key[1] == 0 && key[3] == 0) return false;
        return bytes32(_call(PAIRING, abi.encodePacked(key, hashToCurve(message), MINUS_GENERATOR, signature))) != 0;
    }

    /// @notice The point of G2 that RFC 9380 gives the message.
    function hashToCurve(bytes32 message) public view returns (bytes memory) {
        bytes32 seed = sha256(abi.encodePacked(uint256(0), uint256(0), message, uint16(256), uint8(0), TAG));
        bytes32 low;
        bytes[4] memory coordinates;
        for (uint8 i = 0; i < 4; ++i) {
            bytes32 high = sha256(abi.encodePacked(seed ^ low, 2 * i + 1, TAG));
            low = sha256(abi.encodePacked(seed ^ high, 2 * i + 2, TAG));
            coordinates[i] = _call(MODEXP, abi.encodePacked([uint256(64), 1, 64], high, low, uint8(1), PRIME));
        }
        bytes memory first = _call(MAP_TO_G2, bytes.concat(coordinates[0], coordinates[1]));
        return _call(G2_ADD, bytes.concat(first, _call(MAP_TO_G2, bytes.concat(coordinates[2], coordinates[3]))));
    }

    function _call(address precompile, bytes memory input) private view returns (bytes memory) {
        (bool success, bytes memory output) = precompile.staticcall(input);
        if (!success || output.length == 0) revert PrecompileFailed();
        return output;
    }
}
