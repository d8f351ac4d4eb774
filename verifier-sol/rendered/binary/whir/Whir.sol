// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {ELEMENT_BYTES} from "../field/Field.sol";
import {Gf} from "../field/Gf.sol";
import {Products} from "../field/Products.sol";
import {Vector} from "../field/Vector.sol";
import {Merkle} from "../proof/Merkle.sol";
import {Queries} from "../proof/Queries.sol";
import {Transcript} from "../proof/Transcript.sol";
import {Domain} from "./Domain.sol";
import {FINAL_VARIABLES, ORACLES, Oracle, PARAMETER_DIGEST, Schedule, VARIABLES} from "./Schedule.sol";
import {Constraint, Weights} from "./Weights.sol";

/// @notice A row of the last oracle does not fold to the final polynomial's value.
error WrongFinalFold();

/// @notice The sumchecks end in a claim that the final polynomial does not meet.
error WrongClaim();

/// @notice The verifier between two steps.
struct Run {
    Transcript transcript;
    // The sum that the prover still has to prove.
    uint256 claim;
    // The latest oracle, its root, and a vector of the answers to its samples.
    Oracle oracle;
    bytes32 root;
    uint256 answers;
    // A vector of the challenges of all sumchecks, of which `drawn` are known.
    uint256 challenges;
    uint256 drawn;
    // The challenge whose powers weigh the caller's claims, and its first power after them.
    uint256 alpha;
    uint256 alphaAfter;
    // The final polynomial at the last challenges.
    uint256 finalValue;
    uint256 domain;
    Constraint[ORACLES] constraints;
}

using Whir for Run global;

/// @notice The steps of WHIR's verifier over the additive domain. It owns neither the transcript nor the claims, so
/// that another protocol can end with it: call `readCommitment`, bind the claims, then `reduce` and `close`.
library Whir {
    using Gf for uint256;
    using Vector for uint256;

    /// @notice Binds the parameters, and reads the root and the out-of-domain answers that fix a polynomial.
    /// @dev `t` must be fresh: two openings must draw the same samples.
    /// @custom:phase transcript
    function readCommitment(Transcript memory t) internal pure returns (Run memory run, bytes32 commitment) {
        t.observe(abi.encodePacked(PARAMETER_DIGEST));
        run.transcript = t;
        run.challenges = Vector.allocate(VARIABLES);
        run.oracle = Schedule.oracle(0);
        run.root = _readOracle(run, run.constraints[0], run.oracle);
        commitment = t.seal();
    }

    /// @notice Reads the rest of the proof, which reduces the claimed values to a claim at one point, `run.challenges`.
    /// @param values A vector of 2^`logCount` values. The transcript must have bound them and their points.
    function reduce(Run memory run, uint256 values, uint256 logCount) internal view {
        // 1. A random combination of the values and the commitment's answers is the first claim.
        _batchValues(run, values, logCount);
        // 2. A sumcheck folds each oracle, and queries tie that fold to the next oracle.
        _sumcheck(run, run.oracle.fold, run.oracle.sumcheckWork);
        for (uint256 i = 1; i < ORACLES; ++i) {
            _round(run, i);
            _sumcheck(run, run.oracle.fold, run.oracle.sumcheckWork);
        }
        // 3. The last fold is sent whole, and queries tie it to the last oracle.
        _finalRound(run);
    }

    /// @notice Reverts unless the last claim is the weights times the final polynomial, both at the challenges.
    /// @param weight The sum of alpha^k eq(point k, challenges) over the caller's claims.
    /// @custom:phase weights
    function close(Run memory run, uint256 weight) internal view {
        uint256 lastFirst = Vector.allocate(VARIABLES);
        lastFirst.reverse(run.challenges, VARIABLES);
        weight ^= run.alphaAfter.mul(Weights.ofCommitment(run.constraints[0], lastFirst));
        weight ^= Weights.ofRounds(run.constraints, lastFirst, run.domain);
        if (run.claim != weight.mul(run.finalValue)) revert WrongClaim();
    }

    /// @notice One round of a sumcheck of degree 2. The prover sends h(0) and the leading coefficient, and
    /// h(0) + h(1) = claim gives the linear one.
    function sumcheckRound(Transcript memory t, uint256 claim, uint256 work)
        internal
        view
        returns (uint256 nextClaim, uint256 r)
    {
        uint256 atZero = t.readElement();
        uint256 leading = t.readElement();
        t.checkWork(work);
        r = t.drawElement();
        nextClaim = atZero ^ r.mul(claim ^ leading ^ r.mul(leading));
    }

    /// @custom:phase batching
    function _batchValues(Run memory run, uint256 values, uint256 logCount) private view {
        uint256 alpha = run.alpha = run.constraints[0].challenge = run.transcript.drawElement();
        run.alphaAfter = alpha.square(logCount);
        run.claim = Products.evaluate(values, 1 << logCount, alpha);
        if (run.oracle.samples != 0) {
            run.claim ^= run.alphaAfter.mul(Products.evaluate(run.answers, run.oracle.samples, alpha));
        }
    }

    /// @dev Takes oracle `i`, queries the one before, and batches the answers into the claim.
    /// @custom:phase batching
    /// @custom:round
    function _round(Run memory run, uint256 i) private view {
        Oracle memory next = Schedule.oracle(i);
        Constraint memory constraint = run.constraints[i];
        bytes32 root = _readOracle(run, constraint, next);
        unchecked {
            uint256 count = 1 + next.samples + run.oracle.queries;
            uint256 terms = Vector.allocate(count);
            terms.set(0, run.claim);
            terms.from(1).copy(run.answers, next.samples);
            constraint.indices = _query(run, terms.from(1 + next.samples));
            run.claim = Products.evaluate(terms, count, constraint.challenge = run.transcript.drawElement());
        }
        (run.oracle, run.root) = (next, root);
    }

    /// @dev Reads the final polynomial, requires each drawn row of the last oracle to fold to its value, and runs
    /// the last sumcheck.
    /// @custom:phase final polynomial
    /// @custom:round
    function _finalRound(Run memory run) private view {
        uint256 polynomial = Vector.allocate(1 << FINAL_VARIABLES);
        run.transcript.readElements(polynomial, 1 << FINAL_VARIABLES);
        uint256 folds = Vector.allocate(run.oracle.queries);
        uint256[] memory indices = _query(run, folds);

        _sumcheck(run, FINAL_VARIABLES, 0);
        uint256 last = run.challenges.from(VARIABLES - FINAL_VARIABLES);
        run.finalValue = Products.multilinear(polynomial, 1, last, FINAL_VARIABLES).get(0);

        uint256 points = Domain.points(run.domain = Domain.tables(), indices);
        Domain.toPowers(polynomial, FINAL_VARIABLES);
        uint256 values = Products.evaluateEach(polynomial, 1 << FINAL_VARIABLES, points, indices.length);
        for (uint256 i = 0; i < indices.length; ++i) {
            if (values.get(i) != folds.get(i)) revert WrongFinalFold();
        }
    }

    /// @dev Reads a root, draws its out-of-domain samples, and reads their answers. Without them the oracle could
    /// stand for any of the codewords that it is near.
    /// @custom:phase transcript
    function _readOracle(Run memory run, Constraint memory constraint, Oracle memory oracle)
        private
        pure
        returns (bytes32 root)
    {
        Transcript memory t = run.transcript;
        root = t.readDigest();
        constraint.oracle = oracle;
        constraint.samples = Vector.allocate(oracle.samples);
        run.answers = Vector.allocate(oracle.samples);
        for (uint256 s = 0; s < oracle.samples; ++s) {
            constraint.samples.set(s, t.drawElement());
            run.answers.set(s, t.readElement());
        }
    }

    /// @dev Draws the queries of the latest oracle, checks their rows under its root, and folds them by the challenges
    /// of its sumcheck. A repeated draw reads the one authenticated copy of its row.
    /// @param folds Gets the fold of each draw.
    function _query(Run memory run, uint256 folds) private view returns (uint256[] memory indices) {
        Oracle memory oracle = run.oracle;
        indices = run.transcript.drawIndices(oracle.queryWork, oracle.queries, oracle.depth);
        (uint256[] memory leaves, uint256[] memory slots) = Queries.sort(indices, oracle.depth);
        uint256 rows = Merkle.open(run.transcript, run.root, leaves, oracle.depth, ELEMENT_BYTES << oracle.fold, 0);
        run.transcript.skip();
        _fold(run, folds, rows, leaves.length, slots);
    }

    /// @custom:phase row folding
    function _fold(Run memory run, uint256 folds, uint256 data, uint256 count, uint256[] memory slots) private view {
        unchecked {
            uint256 fold = run.oracle.fold;
            uint256 rows = Vector.read(data, count << fold);
            folds.pick(Products.multilinear(rows, count, run.challenges.from(run.drawn - fold), fold), slots);
            rows.free();
        }
    }

    /// @custom:phase sumcheck
    function _sumcheck(Run memory run, uint256 variables, uint256 work) private view {
        uint256 claim = run.claim;
        uint256 i = run.drawn;
        unchecked {
            for (run.drawn = i + variables; i < run.drawn; ++i) {
                uint256 r;
                (claim, r) = sumcheckRound(run.transcript, claim, work);
                run.challenges.set(i, r);
            }
        }
        run.claim = claim;
    }
}
