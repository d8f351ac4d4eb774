// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {ELEMENT_BYTES} from "./field/Field.sol";
import {IWhirManyVerifier} from "./IWhirManyVerifier.sol";
import {VARIABLES} from "./whir/Schedule.sol";

/// @notice Spot-checks a list of numbers that someone else holds. The contract picks an entry, the holder proves
/// what it is, and the contract keeps a running total.
contract Dataset {
    IWhirManyVerifier public immutable VERIFIER;
    bytes32 public immutable COMMITMENT;
    uint256 public immutable LENGTH;
    address public immutable AUDITOR = msg.sender;

    /// @notice Whether the entry at `index` has been asked for and not yet proved.
    bool public pending;
    uint256 public index;
    /// @notice How many entries have been proved, and their sum.
    uint256 public samples;
    uint256 public total;

    error WrongLength();
    error NotAuditor();
    error StillPending();
    error NothingPending();
    error NotProved();

    constructor(IWhirManyVerifier verifier, bytes32 commitment, uint256 length) {
        if (length == 0 || length > 1 << VARIABLES) revert WrongLength();
        (VERIFIER, COMMITMENT, LENGTH) = (verifier, commitment, length);
    }

    /// @notice Picks the next entry. Only the deployer may ask, as the holder would wait for a block that suits it.
    function ask() external {
        if (msg.sender != AUDITOR) revert NotAuditor();
        if (pending) revert StillPending();
        (pending, index) = (true, uint256(keccak256(abi.encode(block.prevrandao, samples))) % LENGTH);
    }

    /// @notice Takes the entry that was asked for, with the proof from `extfield prove --index`.
    function answer(uint32 entry, bytes calldata proof) external {
        if (!pending) revert NothingPending();
        bytes32[] memory values = new bytes32[](1);
        values[0] = bytes4(entry);
        // A verifier of proof format 1, whose commitments do not bind, has no such function.
        if (!VERIFIER.verifyMany(COMMITMENT, _point(index), values, proof)) revert NotProved();
        pending = false;
        samples += 1;
        total += entry;
    }

    /// @dev An entry's point has the bits of its index as coordinates, the highest first.
    function _point(uint256 place) private pure returns (bytes memory point) {
        point = new bytes(VARIABLES * ELEMENT_BYTES);
        for (uint256 i = 0; i < VARIABLES; ++i) {
            point[i * ELEMENT_BYTES + 3] = bytes1(uint8((place >> (VARIABLES - 1 - i)) & 1));
        }
    }
}
