// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {CONJUGATES, LOG_CONJUGATES} from "./air/Conjugates.sol";
import {Machine} from "./air/Machine.sol";
import {Program} from "./air/Program.sol";
import {Reductions} from "./air/Reductions.sol";
import {CONSTRAINTS_SLOT, PUBLIC_SLOT, PUBLIC_VALUES, RESULTS_SLOT, SLOTS, WEIGHT_SLOT} from "./air/Statement.sol";
import {Gf} from "./field/Gf.sol";
import {Vector} from "./field/Vector.sol";
import {IBinaryAirVerifier} from "./IBinaryAirVerifier.sol";
import {Arguments} from "./proof/Arguments.sol";
import {Transcript, TranscriptLib} from "./proof/Transcript.sol";
import {Requirements} from "./Requirements.sol";
import {Run, Whir} from "./whir/Whir.sol";

/// @notice There are more or fewer bytes of public values than the AIR's bits fill.
error WrongPublicValueCount();

/// @notice A spare bit of the public values' last byte is not zero.
error NonCanonical();

/// @notice The constraints, on the columns' values, do not give the zerocheck's last claim.
error WrongConstraints();

/// @notice The columns' values do not reduce to the values that are opened.
error WrongColumnValues();

/// @notice Verifies proofs of one AIR over bits: a zerocheck, a ring switch, and WHIR over GF(2^128).
contract BinaryAirVerifier is IBinaryAirVerifier, Requirements, Program {
    using Vector for uint256;

    /// @param tables The contracts that hold the program, in order. `extfield verifier` writes their code.
    constructor(address[1] memory tables) Program(tables) {}

    /// @inheritdoc IBinaryAirVerifier
    function verify(bytes calldata publicValues, bytes calldata proof) external view returns (bool) {
        Arguments.checkEnd(Arguments.checkBytes(Arguments.checkBytes(4 + 2 * 32, publicValues), proof));
        uint256 slots = _slots(publicValues);
        Transcript memory t = TranscriptLib.start(proof);

        // 1. A commitment that fixes one trace, and the statement. Whatever is left out here, the prover could
        // choose after the challenges. Any element is 128 bits, so the trace can hold nothing else.
        (Run memory run,) = Whir.readCommitment(t);
        t.observe(publicValues);

        // 2. One sumcheck over all rows leaves a claim on the constraints at one point.
        uint256 constraints = Reductions.zerocheck(t, slots);

        // 3. The prover sends the columns' values there, and a sumcheck reduces them to the trace at one point.
        uint256 columns = Reductions.columns(t, slots);

        // 4. The compiled program evaluates the constraints, and the weight that this sumcheck ends in.
        Machine.run(slots, slots.from(RESULTS_SLOT), _program());
        if (constraints != slots.get(CONSTRAINTS_SLOT)) revert WrongConstraints();

        // 5. The ring switch: 128 values of the committed polynomial give the trace of bits at that point.
        uint256 values = Vector.allocate(CONJUGATES);
        t.readElements(values, CONJUGATES);
        if (columns != Gf.mul(slots.get(WEIGHT_SLOT), Reductions.bitsAt(slots, values))) revert WrongColumnValues();

        // 6. WHIR proves those values.
        run.reduce(values, LOG_CONJUGATES);
        t.finish(proof);
        run.close(Reductions.weight(slots, run.alpha, run.challenges));
        return true;
    }

    /// @dev The program's memory, with its first inputs: zero, one, and each public bit as an element.
    /// @custom:phase constraints
    function _slots(bytes calldata publicValues) private pure returns (uint256 slots) {
        if (publicValues.length != (PUBLIC_VALUES + 7) / 8) revert WrongPublicValueCount();
        if (PUBLIC_VALUES % 8 != 0 && uint8(publicValues[PUBLIC_VALUES / 8]) >> (PUBLIC_VALUES % 8) != 0) {
            revert NonCanonical();
        }
        slots = Vector.allocate(SLOTS);
        // Memory is paid for here, where the profile shows its cause.
        slots.set(SLOTS, 0);
        uint256 out = slots.from(PUBLIC_SLOT);
        assembly ("memory-safe") {
            mstore(slots, 1)
            for { let i := 0 } lt(i, publicValues.length) { i := add(i, 1) } {
                // Bit 0 of the byte goes to the top half of a word, and bit 1 to the low half.
                let bits := byte(0, calldataload(add(publicValues.offset, i)))
                bits := or(shl(128, bits), shr(1, bits))
                mstore(out, and(bits, 0x100000000000000000000000000000001))
                mstore(add(out, 32), and(shr(2, bits), 0x100000000000000000000000000000001))
                mstore(add(out, 64), and(shr(4, bits), 0x100000000000000000000000000000001))
                mstore(add(out, 96), and(shr(6, bits), 0x100000000000000000000000000000001))
                out := add(out, 0x80)
            }
        }
    }
}
