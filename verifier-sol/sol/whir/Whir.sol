// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {Ext, ExtLib, NonCanonical} from "../field/Ext.sol";
import {ExtArray} from "../field/ExtArray.sol";
import {ExtPoly} from "../field/ExtPoly.sol";
import {ELEMENT_BYTES} from "../field/Field.sol";
import {Merkle} from "../proof/Merkle.sol";
import {DIGEST_BYTES, DIGEST_MASK} from "../proof/Protocol.sol";
import {Queries} from "../proof/Queries.sol";
import {Transcript, TranscriptLib} from "../proof/Transcript.sol";
import {Constraint} from "./Constraint.sol";
import {Domain} from "./Domain.sol";
import {FinalPolynomial} from "./FinalPolynomial.sol";
import {Rows} from "./Rows.sol";
import {
    BATCHING_SEPARATOR,
    COMMITMENT_SEPARATOR,
    FINAL_SEPARATOR,
    FINAL_SUMCHECK_WORK,
    FINAL_VARIABLES,
    OOD_SEPARATOR,
    ORACLES,
    Oracle,
    PROTOCOL_SEPARATOR,
    Schedule,
    TRANSCRIPT_CAPACITY,
    VALUE_SEPARATOR,
    VARIABLES
} from "./Schedule.sol";
import {Weights} from "./Weights.sol";

/// @notice The point does not have one coordinate for each variable.
error WrongPointLength();

/// @notice A row of the last oracle does not fold to the final polynomial's value.
error WrongFinalFold();

/// @notice The sumchecks end in a claim that the final polynomial does not meet.
error WrongClaim();

/// @notice The verifier between two steps.
struct Run {
    Transcript transcript;
    // The sum that the prover still has to prove.
    Ext claim;
    // The latest oracle, and its root.
    Oracle oracle;
    bytes32 root;
    // The challenges of all sumchecks, of which `drawn` are known.
    Ext[] challenges;
    uint256 drawn;
    Constraint[ORACLES] constraints;
}

using Whir for Run global;

/// @notice The steps of WHIR's verifier, in the order of Plonky3's transcript.
library Whir {
    using ExtArray for Ext[];

    /// @notice Binds the parameters, the commitment, the point and the prover's attempt counter.
    /// @custom:phase transcript
    function begin(bytes32 commitment, bytes calldata point, bytes calldata proof)
        internal
        pure
        returns (Run memory run)
    {
        if (uint256(commitment) & ~DIGEST_MASK != 0) revert NonCanonical();
        if (point.length != VARIABLES * ELEMENT_BYTES) revert WrongPointLength();
        uint256 from;
        assembly ("memory-safe") {
            from := point.offset
        }
        Transcript memory t = TranscriptLib.start(proof, TRANSCRIPT_CAPACITY);
        t.observe(COMMITMENT_SEPARATOR, 32);
        t.observe(commitment, DIGEST_BYTES);
        t.observePacked(from, point.length);
        t.observe(bytes32(t.readByte() << 224), 4);

        run.transcript = t;
        run.oracle = Schedule.oracle(0);
        run.root = commitment;
        run.challenges = ExtArray.allocate(VARIABLES);
    }

    /// @notice Batches the value with the commitment's out-of-domain answers into the first claim.
    /// @custom:phase batching
    function claimValue(Run memory run, bytes32 value) internal view {
        Transcript memory t = run.transcript;
        (Ext[] memory samples, Ext[] memory terms) = _sample(t, run.oracle.oodSamples, 0, true);
        terms.set(0, ExtLib.from(value));
        t.observe(VALUE_SEPARATOR, 32);
        t.observe(value, ELEMENT_BYTES);
        t.observe(PROTOCOL_SEPARATOR, 32);
        t.observe(BATCHING_SEPARATOR, 32);
        _batch(run, run.constraints[0], samples, terms);
    }

    /// @notice Takes oracle `i`, queries the one before, and batches the answers into the claim.
    /// @custom:phase batching
    /// @custom:round
    function round(Run memory run, uint256 i) internal view {
        Oracle memory next = Schedule.oracle(i);
        bytes32 root = run.transcript.readDigest();
        (Ext[] memory samples, Ext[] memory terms) = _sample(run.transcript, next.oodSamples, run.oracle.queries, false);
        (uint256[] memory points, Ext[] memory folds) = _query(run);
        terms.set(0, run.claim);
        terms.paste(1 + samples.length, folds);

        (run.oracle, run.root) = (next, root);
        run.constraints[i].queryPoints = points;
        _batch(run, run.constraints[i], samples, terms);
    }

    /// @notice Runs the sumcheck whose challenges fold the latest oracle.
    function foldOracle(Run memory run) internal view {
        _sumcheck(run, run.oracle.sumcheckSeparator, run.oracle.fold, run.oracle.sumcheckWork);
    }

    /// @notice Reads the final polynomial, and tests it against the last oracle.
    /// @return polynomial The calldata address of its coefficients.
    /// @custom:phase final polynomial
    /// @custom:round
    function finalRound(Run memory run) internal view returns (uint256 polynomial) {
        polynomial = run.transcript.readElements(FinalPolynomial.LENGTH);
        (uint256[] memory points, Ext[] memory folds) = _query(run);
        Ext[] memory values = FinalPolynomial.evaluate(polynomial, points);
        if (!values.equals(folds)) revert WrongFinalFold();
    }

    /// @notice Runs the sumcheck over the final polynomial's variables, if it has any.
    function foldFinal(Run memory run) internal view {
        if (FINAL_VARIABLES != 0) _sumcheck(run, FINAL_SEPARATOR, FINAL_VARIABLES, FINAL_SUMCHECK_WORK);
    }

    /// @notice Reverts unless the claim is the weights times the final polynomial, both at the challenges.
    /// @custom:phase final value
    function checkClaim(Run memory run, bytes calldata point, uint256 polynomial) internal view {
        Ext[] memory last = run.challenges.slice(VARIABLES - FINAL_VARIABLES, FINAL_VARIABLES);
        Ext value = FinalPolynomial.extend(polynomial, last);
        Ext weight = Weights.evaluate(run.constraints, point, run.challenges);
        if (!run.claim.equals(weight.mul(value))) revert WrongClaim();
    }

    /// @dev Draws out-of-domain samples. `terms` has their answers, between places for a claim and the queries.
    function _sample(Transcript memory t, uint256 count, uint256 queries, bool separated)
        private
        pure
        returns (Ext[] memory samples, Ext[] memory terms)
    {
        samples = ExtArray.allocate(count);
        terms = ExtArray.allocate(1 + count + queries);
        for (uint256 s = 0; s < count; ++s) {
            if (separated) t.observe(OOD_SEPARATOR, 32);
            samples.set(s, t.drawElement());
            terms.set(1 + s, t.readElement());
        }
    }

    /// @dev Makes the claim the sum of `terms` times the powers of a new challenge.
    function _batch(Run memory run, Constraint memory constraint, Ext[] memory samples, Ext[] memory terms)
        private
        view
    {
        constraint.variables = run.oracle.variables;
        constraint.samples = samples;
        constraint.challenge = run.transcript.drawElement();
        run.claim = ExtPoly.evaluate(terms, constraint.challenge);
    }

    /// @dev Queries the latest oracle. A repeated draw reads the one authenticated copy of its row.
    /// @return points The point of each draw.
    /// @return folds The folded row of each draw.
    /// @custom:phase row folding
    function _query(Run memory run) private view returns (uint256[] memory points, Ext[] memory folds) {
        Oracle memory oracle = run.oracle;
        run.transcript.checkWork(oracle.queryWork);
        points = run.transcript.drawIndices(oracle.queries, oracle.depth);
        (uint256[] memory leaves, uint256[] memory slots) = Queries.sort(points, oracle.depth);
        Domain.toPoints(points);

        uint256 rowBytes = (4 * oracle.entryDegree) << oracle.fold;
        uint256 rows = Merkle.open(run.transcript, run.root, leaves, oracle.depth, rowBytes);
        Ext[] memory r = run.challenges.slice(run.drawn - oracle.fold, oracle.fold);
        folds = Rows.fold(rows, leaves.length, oracle.entryDegree, r).pick(slots);
    }

    /// @dev The prover sends h(0) and the leading coefficient. h(0) + h(1) = claim gives the linear one.
    /// @custom:phase sumcheck
    function _sumcheck(Run memory run, bytes32 separator, uint256 variables, uint256 work) private view {
        Transcript memory t = run.transcript;
        t.observe(separator, 32);
        Ext claim = run.claim;
        uint256 i = run.drawn;
        for (run.drawn = i + variables; i < run.drawn; ++i) {
            Ext atZero = t.readElement();
            Ext leading = t.readElement();
            t.checkWork(work);
            Ext r = t.drawElement();
            run.challenges.set(i, r);
            claim = r.mulAdd(r.mulAdd(leading, claim.sub(atZero.add(atZero).add(leading))), atZero);
        }
        run.claim = claim;
    }
}
