// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ExtLib, NonCanonical} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ELEMENT_BYTES} from "../field/Field.sol";
import {Merkle} from "../proof/Merkle.sol";
import {DIGEST_BYTES, DIGEST_MASK} from "../proof/Protocol.sol";
import {Queries} from "../proof/Queries.sol";
import {Transcript, TranscriptLib} from "../proof/Transcript.sol";
import {Air} from "./Air.sol";
import {Deep, DeepLib} from "./Deep.sol";
import {Folds, Queried} from "./Folds.sol";
import {Frame} from "./Frame.sol";
import {Layers} from "./Layers.sol";
import {
    BATCH_WORK,
    CHUNK_COLUMNS,
    COLUMNS,
    COMMIT_WORK,
    DEPTH,
    LOG_ROWS,
    OOD_WORK,
    OPENING_SEPARATOR,
    QUERIES,
    QUERY_WORK,
    QUOTIENT_COLUMNS,
    STARK_SEPARATOR
} from "./Parameters.sol";
import {Points, QueryPoints} from "./Points.sol";
import {Zeta, ZetaLib} from "./Zeta.sol";

/// @notice `inputs` does not have four bytes for each input.
error WrongInputsLength();

/// @notice At the out-of-domain point, the constraints are not the quotient times the vanishing polynomial.
error WrongQuotient();

/// @notice A query does not fold to the final constant.
error WrongFinalFold();

/// @notice The verifier between two steps.
struct Run {
    Transcript transcript;
    bytes32 traceRoot;
    bytes32 quotientRoot;
    // The challenge that combines the constraints, and the one that combines the columns.
    Ext mixer;
    Ext alpha;
    Zeta zeta;
    Frame frame;
    // The multiple of the vanishing polynomial that is taken out before the first fold.
    Ext lambda;
    bytes32[LOG_ROWS] layerRoots;
    Ext[LOG_ROWS] betas;
    Ext finalConstant;
    // The distinct queries, ascending.
    uint256[] leaves;
    QueryPoints points;
}

using Stark for Run global;

/// @notice The steps of the Circle STARK's verifier, in the order of Plonky3's transcript.
library Stark {
    using ExtArray for Ext[];

    /// @dev The most bytes between two draws: a separator, four points and the claims, or else the statement.
    uint256 private constant CAPACITY =
        32 + (8 + 2 * COLUMNS + QUOTIENT_COLUMNS) * ELEMENT_BYTES + 4 * (Air.INPUTS + Air.OUTPUTS);

    /// @notice Observes the statement, and draws the challenge that combines the constraints.
    /// @custom:phase transcript
    function begin(bytes32 commitment, bytes calldata inputs, bytes32 outputs, bytes calldata proof)
        internal
        pure
        returns (Run memory run)
    {
        // One word holds the outputs. The optimiser removes this for constraints that keep to it.
        assert(Air.OUTPUTS <= 8);
        if (inputs.length != 4 * Air.INPUTS) revert WrongInputsLength();
        if (commitment & ~bytes32(DIGEST_MASK) != 0 || outputs << (32 * Air.OUTPUTS) != 0) revert NonCanonical();
        Transcript memory t = run.transcript = TranscriptLib.start(proof, CAPACITY);
        t.observe(Air.ID, DIGEST_BYTES);
        t.observe(bytes32(t.readByte() << 224), 4);
        t.observe(STARK_SEPARATOR, 32);
        t.observe(run.traceRoot = commitment, DIGEST_BYTES);

        Ext[] memory values = run.frame.publicValues = ExtArray.allocate(Air.INPUTS + Air.OUTPUTS);
        for (uint256 i = 0; i < values.length; ++i) {
            bytes4 value = i < Air.INPUTS ? bytes4(inputs[4 * i:]) : bytes4(outputs << (32 * (i - Air.INPUTS)));
            values.set(i, ExtLib.from(value));
            t.observe(value, 4);
        }
        run.mixer = t.drawElement();
    }

    /// @notice Reads the quotient's root, draws ζ, and reads what the columns are claimed to be there.
    /// @custom:phase transcript
    function readClaims(Run memory run) internal view {
        Transcript memory t = run.transcript;
        run.quotientRoot = t.readDigest();
        t.checkWork(OOD_WORK);
        Zeta memory zeta = run.zeta = ZetaLib.place(t.drawElement(), run.frame);

        t.observe(OPENING_SEPARATOR, 32);
        t.observe(zeta.point, 32);
        run.frame.claims = t.readElements(COLUMNS);
        t.observe(zeta.nextPoint, 32);
        t.readElements(COLUMNS);
        for (uint256 column = 0; column < QUOTIENT_COLUMNS; column += CHUNK_COLUMNS) {
            t.observe(zeta.point, 32);
            t.readElements(CHUNK_COLUMNS);
        }
        t.checkWork(BATCH_WORK);
        run.alpha = t.drawElement();
    }

    /// @notice Checks that the claimed values meet the constraints.
    /// @custom:phase constraints
    function checkConstraints(Run memory run) internal view {
        Ext combined = Air.combine(run.frame, run.mixer);
        Ext quotient = run.zeta.quotient(run.frame.quotientColumns());
        if (!combined.equals(quotient.mul(run.zeta.vanishing))) revert WrongQuotient();
    }

    /// @notice Reads FRI's roots and its final constant, and draws the challenge of each fold.
    /// @custom:phase transcript
    function readLayers(Run memory run) internal pure {
        Transcript memory t = run.transcript;
        for (uint256 k = 0; k < LOG_ROWS; ++k) {
            run.layerRoots[k] = t.readDigest();
            // Plonky3 leaves λ out of its transcript, where a prover could choose it after the queries.
            if (k == 0) run.lambda = t.readElement();
            else if (COMMIT_WORK != 0) t.checkWork(COMMIT_WORK);
            run.betas[k] = t.drawElement();
        }
        run.finalConstant = t.readElement();
    }

    /// @notice Draws the queries. One that is drawn twice is checked once.
    function drawQueries(Run memory run) internal view {
        run.transcript.checkWork(QUERY_WORK);
        (run.leaves,) = Queries.sort(run.transcript.drawIndices(QUERIES, DEPTH), DEPTH);
        run.points = Points.locate(run.leaves);
    }

    /// @notice Opens the trace and the quotient, and returns what the first layer must be at each query.
    function openColumns(Run memory run) internal view returns (Ext[] memory) {
        uint256 trace = Merkle.open(run.transcript, run.traceRoot, run.leaves, DEPTH, 4 * COLUMNS, 0);
        uint256 quotient = Merkle.open(run.transcript, run.quotientRoot, run.leaves, DEPTH, 4 * QUOTIENT_COLUMNS, 0);
        Deep memory deep = DeepLib.prepare(run.alpha, run.zeta, run.frame);
        return deep.values(trace, quotient, run.points, run.lambda);
    }

    /// @notice Follows `values` through FRI: each is in its layer's tree, and the last fold is the constant.
    /// @custom:phase folds
    function foldLayers(Run memory run, Ext[] memory values) internal view {
        uint256 records = Layers.allocate(values.length);
        Queried memory queried = Queried(run.leaves, run.points.inverses, records);
        unchecked {
            for (uint256 k = 0; k < LOG_ROWS; ++k) {
                Folds.fold(run.transcript, values, queried, k, run.betas[k]);
            }
        }
        Layers.check(run.transcript, run.layerRoots, run.leaves, records);
        for (uint256 i = 0; i < values.length; ++i) {
            if (!values.get(i).equals(run.finalConstant)) revert WrongFinalFold();
        }
    }
}
