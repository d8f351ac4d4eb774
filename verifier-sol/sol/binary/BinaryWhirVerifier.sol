// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {ELEMENT_BYTES, LOW_HALF} from "./field/Field.sol";
import {Products} from "./field/Products.sol";
import {Vector} from "./field/Vector.sol";
import {IWhirVerifier} from "./IWhirVerifier.sol";
import {Arguments} from "./proof/Arguments.sol";
import {Transcript, TranscriptLib} from "./proof/Transcript.sol";
import {Requirements} from "./Requirements.sol";
import {VARIABLES} from "./whir/Schedule.sol";
import {Run, Whir} from "./whir/Whir.sol";

/// @notice The point does not have one coordinate for each variable.
error WrongPointLength();

/// @notice The 16 bytes after the value are not zero.
error NonCanonical();

/// @notice The root and the out-of-domain answers in the proof are not those of the commitment.
error WrongCommitment();

/// @notice Verifies openings of a multilinear polynomial over GF(2^128), under a WHIR commitment.
contract BinaryWhirVerifier is IWhirVerifier, Requirements {
    using Vector for uint256;

    /// @inheritdoc IWhirVerifier
    function verify(bytes32 commitment, bytes calldata point, bytes32 value, bytes calldata proof)
        external
        view
        returns (bool)
    {
        Arguments.checkEnd(Arguments.checkBytes(Arguments.checkBytes(4 + 4 * 32, point), proof));
        if (point.length != VARIABLES * ELEMENT_BYTES) revert WrongPointLength();
        if (uint256(value) & LOW_HALF != 0) revert NonCanonical();
        Transcript memory t = TranscriptLib.start(proof);

        // 1. The commitment. Nothing that may differ between two openings has been observed, so they draw the same
        // out-of-domain samples, and must give the same answers. That fixes one polynomial.
        (Run memory run, bytes32 found) = Whir.readCommitment(t);
        if (found != commitment) revert WrongCommitment();

        // 2. The point and the value. Unobserved, they could be chosen after the challenges.
        t.observe(abi.encodePacked(point, bytes16(value)));

        // 3. WHIR reduces the value to a claim at its challenges.
        uint256 values = Vector.allocate(1);
        values.set(0, uint256(value) >> 128);
        run.reduce(values, 0);
        t.finish(proof);

        // 4. There the verifier can evaluate the point's weight, and with it both sides of the claim.
        run.close(_equality(Arguments.start(point), run.challenges));
        return true;
    }

    /// @dev eq(p, r) is the product of 1 + p_i + r_i.
    /// @custom:phase weights
    function _equality(uint256 point, uint256 r) private view returns (uint256) {
        (uint256 sums, uint256 factors) = (Vector.allocate(VARIABLES), Vector.allocate(VARIABLES));
        sums.sum(Vector.read(point, VARIABLES), r, VARIABLES);
        factors.shift(sums, 1, VARIABLES);
        return Products.ofRows(factors, VARIABLES, 1).get(0);
    }
}
