use super::devices;
use crate::hashing::Hashing;
use crate::merkle::MerkleTree;
use crate::plan::random_values;
use crate::{Error, Gpu, Hash, cpu};

fn check(gpu: &Gpu, hashing: Hashing, (rows, width): (usize, usize), levels: usize) {
    let values = random_values(u32::MAX, rows * width, width as u64);
    let expected = cpu::merkle_levels(hashing.hash, hashing.digest_bytes, &values, width).unwrap();
    let tree = MerkleTree::over_rows(gpu, hashing, &values, width, levels).unwrap();
    assert_eq!(tree.root(), expected[expected.len() - 1][0]);
    let opened: Vec<_> = (0..rows).rev().collect();
    let path = |row: usize| -> Vec<_> {
        (0..expected.len() - 1).map(|level| expected[level][(row >> level) ^ 1]).collect()
    };
    let paths = tree.paths(&opened).unwrap().into_iter();
    assert!(
        paths.eq(opened.into_iter().map(path)),
        "{hashing:?}, {rows} by {width}, {levels} levels"
    );
}

/// The roots are from Python's hashlib. The prover's tests cover Keccak-256.
#[test]
fn twins_give_known_roots() {
    for (hash, root) in [
        (Hash::Sha3_256, "ae01b59019b84c5cee97aa69b1cc9de991"),
        (Hash::Blake2s, "fcbd9045304ee29e4a54bde31a1bf0f7a6"),
    ] {
        let levels = cpu::merkle_levels(hash, 17, &[1, 2], 1).unwrap();
        assert_eq!(const_hex::encode(levels[1][0]), format!("{root:0<64}"));
    }
}

#[test]
fn rows_end_anywhere_in_a_block() {
    let Some(gpu) = devices().first() else { return };
    for &hash in Hash::ALL {
        for width in [1, 15, 16, 17, 32, 33, 34, 35, 67, 68, 80] {
            check(gpu, Hashing { hash, digest_bytes: 32 }, (4, width), 1);
        }
    }
}

#[test]
fn digests_end_anywhere_in_a_word() {
    let Some(gpu) = devices().first() else { return };
    for (hash, digest_bytes) in
        [(Hash::Blake2s, 16), (Hash::Keccak256, 25), (Hash::Blake2s, 18), (Hash::Sha3_256, 31)]
    {
        check(gpu, Hashing { hash, digest_bytes }, (8, 3), 1);
    }
}

#[test]
fn subtrees_and_parts_make_the_same_tree() {
    for gpu in devices() {
        for hashing in [Hashing::keccak(20), Hashing { hash: Hash::Blake2s, digest_bytes: 32 }] {
            for levels in [1, 3, 4] {
                for rows in [1, 2, 8, 16, 256, 2048] {
                    check(gpu, hashing, (rows, 5), levels);
                }
            }
        }
    }
}

#[test]
fn bad_trees_are_refused() {
    let bad = [(15, 4, 1), (33, 4, 1), (20, 3, 1), (20, 5, 2), (20, 0, 1), (20, 4, 0)];
    for (digest_bytes, len, width) in bad {
        let levels = cpu::merkle_levels(Hash::Keccak256, digest_bytes, &vec![0; len], width);
        assert!(matches!(levels, Err(Error::Input(_))));
    }
    let [gpu, small] = devices() else { return };
    for (digest_bytes, len, width) in bad {
        let tree = gpu.merkle_tree(Hash::Keccak256, digest_bytes, &vec![0; len], width);
        assert!(matches!(tree, Err(Error::Input(_))));
    }
    let tree = gpu.merkle_tree(Hash::Keccak256, 20, &[0; 4], 1).unwrap();
    assert!(matches!(tree.paths(&[4]), Err(Error::Input(_))));
    let wide = small.merkle_tree(Hash::Keccak256, 20, &[0; 5000], 5000);
    assert!(matches!(wide, Err(Error::TooLarge { needed: 20000, .. })));
}
