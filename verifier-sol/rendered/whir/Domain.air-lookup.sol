// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {P} from "../field/Field.sol";
import {FREE_POINTER} from "../field/Memory.sol";

/// @notice The evaluation points of a codeword whose rows are in bit-reversed order.
library Domain {
    /// @dev Bit k of an index stands for the generator of order 2^(k + 1), whatever the depth.
    /// A table holds the 64 products for six bits, four bytes each.
    bytes private constant WINDOWS = hex"000000017f0000007e01000200feffff6832fe4a16cd01b7174e365067b1c9b1"
        hex"08dbd69c762429653a89a02544765fdc27ae21e25751de1f27dfce22572031df"
        hex"0a28f03174d70fd06d6e568d1191a974226210df5c9def2263861a501b79e5b1"
        hex"5af0e6ec240f19153893800a466c7ff7433bb7733bc4488e1335b6686bca4999"
        hex"5c4a5b9922b5a4685f9caa591f6355a84489a82a3a7657d74b3d45a233c2ba5f"
        hex"4154af7e3dab50836355dc8e1baa2373309bb4e54e644b1c1be24e4a631db1b7"
        hex"64a0e0871a5f1f7a26f1ed1f580e12e21d14ebfe61eb1403144d50756ab2af8c"
        hex"6931c06d15ce3f943171f7f94d8e08087348d2db0bb72d26640b4ce31af4b31e"
        hex"0000000129b75a8017668b8a654a8bad27ad539b48d2e0073546ad0e69af7ef4"
        hex"334d48c71da16789540363e77d598a0354d783363f9e4a460b4d17631ed33131"
        hex"7744959c283a7b5e466286e4418cfaed32313d6e385cbe27377a493228651755"
        hex"75227a33602e3eaf13ac5cf729f800c2425d36ed678943af4145eb856664bd65"
        hex"768fc6fa1e9b9a553a4e7e2c34e796351078181c7821052f5cf35b6d7834df41"
        hex"100753d74590ab2a552ede6511d6b60b4ae7845b1cbc81d34b1f8bb457e210e8"
        hex"437ce0a4217af7c71332c43569f15cc1122f94c95cced17c152b853c6a8989cb"
        hex"4451b86f799b517208d518e940f6a83149f18ebe5c7e4be870cc37e452b10232"
        hex"00000001303964b23e687d4d300ba3ce45a60e617e3a7e884625f2a25f9907a9"
        hex"6e2f4d7a7d7ab4642a79b99432f3e5cc4cd7bb260063424d2cf219ca5b51c378"
        hex"163bd49942454bf21908abb427ac363d6650705103fcfe6917aa4b5f23041274"
        hex"57421f5d04ccf2707e1ad39c1629b33975386aad5ee8037a03bc565677687c57"
        hex"6c4a8a453515583f0ec05857210476376428b7e345a749780a093a3c49b658b7"
        hex"65d3aa2e4039ef151868ec4d2b228d58247e1bfa466bbdbd1c38befb273a78b4"
        hex"58ff6e906c0fd8590294b96a1c7570236566002c2e4895e638cfb3591eb7f66f"
        hex"71352c4c2035d02609de0085456e255337c43dd926bfd28a6dfa2c823885147c"
        hex"00000001143ef899514ddcad3440651f484ef19b1e3f974a534ef3a94fe17621"
        hex"205d63c30986b2324ec6c539421a291e7c72a1432e1e79003787f990510d61d1"
        hex"68e7dd493ee6af6e22a76a3e73784d8d74381f4357869743048ab057531051be"
        hex"79f9d01d467d8b0e414d1a6c4d6c6c43228fa9bf030d02fb0448aa4703e5b8a8"
        hex"00000001143ef899514ddcad3440651f484ef19b1e3f974a534ef3a94fe17621"
        hex"205d63c30986b2324ec6c539421a291e7c72a1432e1e79003787f990510d61d1"
        hex"68e7dd493ee6af6e22a76a3e73784d8d74381f4357869743048ab057531051be"
        hex"79f9d01d467d8b0e414d1a6c4d6c6c43228fa9bf030d02fb0448aa4703e5b8a8";

    /// @notice Replaces each row index by its point.
    /// @custom:phase query points
    function toPoints(uint256[] memory indices) internal pure {
        bytes memory windows = WINDOWS;
        assembly ("memory-safe") {
            for { let item := add(indices, shl(5, mload(indices))) } gt(item, indices) { item := sub(item, 0x20) } {
                let offsets := shl(2, mload(item))
                // At most five factors below 2^31.
                mstore(
                    item,
                    mod(
                        mul(
                            shr(224, mload(add(add(windows, 32), and(offsets, 0xfc)))),
                            mul(
                                shr(224, mload(add(add(windows, 288), and(shr(6, offsets), 0xfc)))),
                                mul(
                                    shr(224, mload(add(add(windows, 544), and(shr(12, offsets), 0xfc)))),
                                    shr(224, mload(add(add(windows, 800), and(shr(18, offsets), 0xfc))))
                                )
                            )
                        ),
                        P
                    )
                )
            }
            // The tables were the last allocation.
            mstore(FREE_POINTER, windows)
        }
    }
}
