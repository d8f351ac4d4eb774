// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

import {IAirVerifier} from "./IAirVerifier.sol";

/// @notice An account that makes a call when enough members of a committee have signed it with XMSS.
/// @dev Anyone may send the proof. A key that signs two messages in one slot is given away, here or elsewhere.
contract Committee {
    /// @dev KoalaBear's prime. A root or a message is eight words below it, of four little-endian bytes each.
    uint256 private constant P = 0x7f000001;
    uint256 private constant MAX_MEMBERS = 1024;
    bytes32 private constant DOMAIN = keccak256("extfield/committee/1");
    /// @dev Keeps 30 bits of each word, so that it is below P.
    bytes32 private constant MESSAGE_MASK = 0xffffff3fffffff3fffffff3fffffff3fffffff3fffffff3fffffff3fffffff3f;

    /// @notice The verifier of a signature workload that has a seat for every member.
    IAirVerifier public verifier;
    /// @notice The fewest members who must sign.
    uint32 public threshold;
    /// @notice The least slot that a call may still have.
    /// @dev It is not the slot to sign in. That one is spent once anyone has signed in it, even if no call came of it.
    uint64 public nextSlot;
    /// @notice What `extfield committee` gives for the members' keys.
    bytes32 public root;

    /// @notice A call was made.
    event Executed(uint32 indexed slot, address indexed to, bytes32 indexed message);
    /// @notice The committee is now this one.
    event Replaced(IAirVerifier indexed verifier, bytes32 indexed root, uint32 indexed threshold);

    /// @notice A call of this slot or a later one has been made.
    error SlotPassed();
    /// @notice The proof counts fewer signers than the threshold.
    error TooFewSigners();
    /// @notice The verifier returned false. Ours revert with a reason of their own.
    error WrongProof();
    /// @notice Only a call that the committee signed may do this.
    error NotTheCommittee();
    /// @notice The verifier's address has no code.
    error NoVerifier();
    /// @notice No list of keys has this root.
    error WrongRoot();
    /// @notice The threshold is not from 1 to 1,024.
    error WrongThreshold();

    constructor(IAirVerifier verifier_, bytes32 root_, uint32 threshold_) payable {
        _replace(verifier_, root_, threshold_);
    }

    /// @notice Takes ether for later calls.
    receive() external payable {}

    /// @notice Makes the call, given a proof that `signers` members signed its `message`.
    /// @dev If the call reverts, so does this, and the slot stays open. So too little gas cannot use a slot up.
    /// Executing a later slot first voids this call, so sign the next call only when this one is done with.
    function execute(address to, uint256 value, bytes calldata data, uint32 slot, uint32 signers, bytes calldata proof)
        external
        returns (bytes memory)
    {
        if (slot < nextSlot) revert SlotPassed();
        if (signers < threshold) revert TooFewSigners();
        _authorise(to, message(to, value, data, slot), slot, signers, proof);
        return _call(to, value, data);
    }

    /// @notice Hands over to another committee, through `execute`. Slots go on from where they are.
    /// @dev Nothing can check that the new members can reach the threshold. If they cannot, the account is lost.
    function replace(IAirVerifier verifier_, bytes32 root_, uint32 threshold_) external {
        if (msg.sender != address(this)) revert NotTheCommittee();
        _replace(verifier_, root_, threshold_);
    }

    /// @notice The 32 bytes that members sign, in `slot`, for this call of this contract on this chain.
    function message(address to, uint256 value, bytes calldata data, uint32 slot) public view returns (bytes32) {
        return keccak256(abi.encode(DOMAIN, block.chainid, this, slot, to, value, keccak256(data))) & MESSAGE_MASK;
    }

    /// @dev The slot passes before the call, which may come back here.
    function _authorise(address to, bytes32 signed, uint32 slot, uint32 signers, bytes calldata proof) private {
        uint256[] memory publicValues = new uint256[](19);
        bytes32 members = root;
        for (uint256 i = 0; i < 8; ++i) {
            (publicValues[i], publicValues[10 + i]) = (_word(signed, i), _word(members, i));
        }
        (publicValues[8], publicValues[9], publicValues[18]) = (slot >> 16, slot & 0xffff, signers);
        if (!verifier.verify(publicValues, proof)) revert WrongProof();
        nextSlot = uint64(slot) + 1;
        emit Executed(slot, to, signed);
    }

    function _call(address to, uint256 value, bytes calldata data) private returns (bytes memory) {
        // solhint-disable-next-line avoid-low-level-calls
        (bool success, bytes memory output) = to.call{value: value}(data);
        if (success) return output;
        assembly ("memory-safe") {
            revert(add(output, 0x20), mload(output))
        }
    }

    function _replace(IAirVerifier verifier_, bytes32 root_, uint32 threshold_) private {
        if (address(verifier_).code.length == 0) revert NoVerifier();
        if (threshold_ == 0 || threshold_ > MAX_MEMBERS) revert WrongThreshold();
        for (uint256 i = 0; i < 8; ++i) {
            if (root_ == 0 || _word(root_, i) >= P) revert WrongRoot();
        }
        (verifier, root, threshold) = (verifier_, root_, threshold_);
        emit Replaced(verifier_, root_, threshold_);
    }

    function _word(bytes32 words, uint256 index) private pure returns (uint256 word) {
        assembly ("memory-safe") {
            let rest := shl(shl(5, index), words)
            word := or(or(byte(0, rest), shl(8, byte(1, rest))), or(shl(16, byte(2, rest)), shl(24, byte(3, rest))))
        }
    }
}
