//! The funded, unlocked accounts.

use std::sync::LazyLock;

use alloy_consensus::crypto::secp256k1::sign_message;
use alloy_consensus::transaction::Recovered;
use alloy_consensus::{SignableTransaction, TypedTransaction};
use alloy_primitives::{Address, B256, Signature, U256, b256};
use alloy_signer_local::PrivateKeySigner;

use crate::chain::Transaction;

/// The first keys of the public mnemonic "test test ... junk", as in Anvil and Hardhat. Deriving
/// them would take longer than the rest of the node's start.
const KEYS: [B256; 10] = [
    b256!("ac0974bec39a17e36ba4a6b4d238ff944bacb478cbed5efcae784d7bf4f2ff80"),
    b256!("59c6995e998f97a5a0044966f0945389dc9e86dae88c7a8412f4603b6b78690d"),
    b256!("5de4111afa1a4b94908f83103eb1f1706367c2e68ca870fc3fb9a804cdab365a"),
    b256!("7c852118294e51e653712a81e05800f419141751be58f605c371e15141b007a6"),
    b256!("47e179ec197488593b187f80a00eb0da91f1b9d0b13f8733639f19c30a34926a"),
    b256!("8b3a350cf5c34c9194ca85829a2df0ec3153be0318b5e2d3348e872092edffba"),
    b256!("92db14e403b83dfe3df233f83dfa3a0d7096f21ca9b0d6d6b8d88b2b4ec1564e"),
    b256!("4bbbf85ce3377467afe5d46f804f221813b2bb87f24d81f60f1fcdbf7cbf4356"),
    b256!("dbda1821b80551c9d65939329250298aa3472ba22feea921c0cf5d620ea67b97"),
    b256!("2a871d0798f97d79848a013d4936a73bf4cc922c825d33c1cf7073dff6d409c6"),
];

pub static SIGNERS: LazyLock<[PrivateKeySigner; 10]> = LazyLock::new(|| {
    KEYS.map(|key| PrivateKeySigner::from_bytes(&key).expect("the keys are valid scalars"))
});

/// The address and private key of each funded account. The keys are public knowledge.
pub fn dev_accounts() -> impl Iterator<Item = (Address, B256)> {
    SIGNERS.iter().map(PrivateKeySigner::address).zip(KEYS)
}

pub fn signer(address: Address) -> Option<&'static PrivateKeySigner> {
    SIGNERS.iter().find(|signer| signer.address() == address)
}

pub fn sign_hash(signer: &PrivateKeySigner, hash: &B256) -> Signature {
    // libsecp256k1, which is several times faster than the signer's own k256.
    sign_message(signer.to_bytes(), *hash).expect("a valid key signs any hash")
}

/// Signs with the sender's key. An impersonated sender has none, and gets a placeholder that
/// holds its address, so that equal transactions of two senders have different hashes.
pub fn sign(sender: Address, transaction: TypedTransaction) -> Transaction {
    let signature = match signer(sender) {
        Some(signer) => sign_hash(signer, &transaction.signature_hash()),
        None => Signature::new(sender.into_word().into(), U256::ONE, false),
    };
    Recovered::new_unchecked(transaction.into_envelope(signature), sender)
}

#[cfg(test)]
mod tests {
    use alloy_signer_local::MnemonicBuilder;
    use alloy_signer_local::coins_bip39::English;

    use super::*;

    #[test]
    fn keys_come_from_the_test_mnemonic() {
        let phrase = format!("{}junk", "test ".repeat(11));
        for (index, (address, _)) in (0..).zip(dev_accounts()) {
            let builder = MnemonicBuilder::<English>::default().phrase(&phrase).index(index);
            assert_eq!(builder.unwrap().build().unwrap().address(), address);
        }
    }
}
