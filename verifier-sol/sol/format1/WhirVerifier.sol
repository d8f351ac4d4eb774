// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ExtLib, NonCanonical} from "./field/Ext.sol";
import {ExtArray} from "./field/ExtArray.sol";
import {ELEMENT_BYTES} from "./field/Field.sol";
import {IWhirVerifier} from "./IWhirVerifier.sol";
import {Arguments} from "./proof/Arguments.sol";
import {DIGEST_BYTES, DIGEST_MASK} from "./proof/Protocol.sol";
import {Transcript, TranscriptLib} from "./proof/Transcript.sol";
import {
    BATCHING_SEPARATOR,
    COMMITMENT_SEPARATOR,
    OOD_SEPARATOR,
    PROTOCOL_SEPARATOR,
    TRANSCRIPT_CAPACITY,
    VALUE_SEPARATOR,
    VARIABLES
} from "./whir/Schedule.sol";
import {Run, Whir, WrongPointLength} from "./whir/Whir.sol";
import {Workspace} from "./whir/Workspace.sol";

/// @notice Verifies one opening of a multilinear polynomial in proof format 1, whose commitment does not bind:
/// a dishonest committer can open it to two values. Deploy it only for commitments that you made yourself.
/// @dev Call it as a contract of its own: its kernels keep tables at fixed memory addresses.
contract WhirVerifier is IWhirVerifier {
    using ExtArray for Ext[];

    /// @inheritdoc IWhirVerifier
    function verify(bytes32 commitment, bytes calldata point, bytes32 value, bytes calldata proof)
        external
        view
        returns (bool)
    {
        Workspace.reserve();
        Arguments.checkEnd(Arguments.checkBytes(Arguments.checkBytes(4 + 4 * 32, point), proof));
        Ext[] memory values = ExtArray.allocate(1);
        values.set(0, ExtLib.from(value));

        Run memory run = _begin(commitment, point, value, proof);
        run.checkValues(ExtArray.unpack(Arguments.start(point), VARIABLES), values);
        run.transcript.finish(proof);
        return true;
    }

    /// @dev The point and the attempt come before the out-of-domain samples, which is this format's fault.
    /// @custom:phase transcript
    function _begin(bytes32 root, bytes calldata point, bytes32 value, bytes calldata proof)
        private
        pure
        returns (Run memory run)
    {
        if (uint256(root) & ~DIGEST_MASK != 0) revert NonCanonical();
        if (point.length != VARIABLES * ELEMENT_BYTES) revert WrongPointLength();
        Transcript memory t = TranscriptLib.start(proof, TRANSCRIPT_CAPACITY + VARIABLES * ELEMENT_BYTES);
        t.observe(COMMITMENT_SEPARATOR, 32);
        t.observe(root, DIGEST_BYTES);
        t.observePacked(Arguments.start(point), point.length);
        t.observe(bytes32(t.readByte() << 224), 4);
        run = Whir.begin(t, root, OOD_SEPARATOR);
        t.observe(VALUE_SEPARATOR, 32);
        t.observe(value, ELEMENT_BYTES);
        t.observe(PROTOCOL_SEPARATOR, 32);
        t.observe(BATCHING_SEPARATOR, 32);
    }
}
