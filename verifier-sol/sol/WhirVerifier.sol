// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {IWhirVerifier} from "./IWhirVerifier.sol";
import {Arguments} from "./proof/Arguments.sol";
import {ORACLES} from "./whir/Schedule.sol";
import {Run, Whir} from "./whir/Whir.sol";
import {Workspace} from "./whir/Workspace.sol";

/// @notice Verifies one opening of a multilinear polynomial under a WHIR commitment.
/// @dev Call it as a contract of its own: its kernels keep tables at fixed memory addresses.
contract WhirVerifier is IWhirVerifier {
    /// @inheritdoc IWhirVerifier
    function verify(bytes32 commitment, bytes calldata point, bytes32 value, bytes calldata proof)
        external
        view
        returns (bool)
    {
        Workspace.reserve();
        Arguments.checkEnd(Arguments.checkBytes(Arguments.checkBytes(4 + 4 * 32, point), proof));

        Run memory run = Whir.begin(commitment, point, proof);
        run.claimValue(value);
        run.foldOracle();
        for (uint256 i = 1; i < ORACLES; ++i) {
            run.round(i);
            run.foldOracle();
        }
        uint256 polynomial = run.finalRound();
        run.foldFinal();
        run.transcript.finish(proof);
        run.checkClaim(point, polynomial);
        return true;
    }
}
