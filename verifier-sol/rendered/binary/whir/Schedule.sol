// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.28;

// The workload binary-keccak.

// It fixes every step, and the length of every message.
bytes32 constant PARAMETER_DIGEST = 0x01d6192ddf340edaa30f8e3f5cbe17579cf5ada23e4ea0b848745e38bb86d575;

uint256 constant VARIABLES = 20;
uint256 constant FINAL_VARIABLES = 4;
uint256 constant ORACLES = 4;

/// @notice One committed codeword, as a Merkle tree of rows.
struct Oracle {
    // Those of its polynomial.
    uint256 variables;
    // A row has 2^fold elements, and the tree 2^depth rows.
    uint256 fold;
    uint256 depth;
    // How many points outside the domain it is sampled at.
    uint256 samples;
    uint256 queries;
    // The bits of work before each challenge of its sumcheck, and before its queries.
    uint256 sumcheckWork;
    uint256 queryWork;
}

library Schedule {
    function oracle(uint256 i) internal pure returns (Oracle memory) {
        if (i == 0) return Oracle(20, 4, 22, 2, 27, 21, 26);
        if (i == 1) return Oracle(16, 4, 21, 2, 18, 23, 26);
        if (i == 2) return Oracle(12, 4, 20, 2, 13, 25, 28);
        return Oracle(8, 4, 19, 2, 11, 27, 24);
    }

    /// @notice The points of the domain whose indices are 1, 2, 4, ..., after a zero: the Cantor basis.
    function basis() internal pure returns (bytes memory) {
        return hex"0000000000000000000000000000000000000000000000000000000000000001295ac0b1f4731af9676aac9fa4b20b08"
            hex"a2134422cd4054c9ff1099c31bbe8f23500317bd159d73bb34d2f7fba603e34183bf3780d006f6d252c6edb8d642d26f"
            hex"bbd96189edf506ea868adf5edc550c8fffdb65d9987f058ca0415e708193f42bfe7de7d03efd328e1087080009eb5bd3"
            hex"9ad8b122203c68c40c85baae0006a2d5da4ded3be50d84f4e93382e8995cd1ae3cc15cf56b93b608e719c3519c21e560"
            hex"6d839f5b16a477066e16567f289efe6e08131ec5ef70cfceac23fd06b68c34d60591184258a8f99a3e9054a8aceb415e"
            hex"0116841a959d0c3220573bdfd518c957e7d5bbcbadae9e4e81038912e8b8d2ff1c363ee10d7d27cdfd6a4e72fe3f0b89"
            hex"87abc5c3f4a3c47cdf2c90d11705d81b937a184b026fd632d87ec2973a7a45603973e0baef49fb804a5993fb7200802a"
            hex"c61f4899abadd9f5b02073a53178f696f7dc023dacb76bf141e632042f48d84150f37fe87df2e33fc2ea5b3294817c46"
            hex"e6adcaa6ef49316d458c1a270b4c2820";
    }
}
