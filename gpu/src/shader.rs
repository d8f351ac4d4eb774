//! Each kernel's WGSL: shared files, joined under the constants that specialise them.

use crate::hashing::{Hash, Hashing};
use crate::prime::{Extension, Prime};

/// The threads of a workgroup.
pub(crate) const THREADS: usize = 128;
/// The workgroups in one row of a dispatch, whose last row may be partly idle. Every device allows
/// 65,535 rows.
pub(crate) const GROUPS_ACROSS: usize = 1 << 8;
/// The twiddles lie in two tables of `2^TABLE_BITS` factors, enough for `2^27` rows.
pub(crate) const TABLE_BITS: usize = 13;

macro_rules! files {
    ($($constant:ident = $name:literal,)*) => {
        $(const $constant: &str = include_str!(concat!("shaders/", $name, ".wgsl"));)*
        /// All that the kernels are made from, so that a plan notices when one changes.
        pub(crate) const SOURCES: &[&str] = &[include_str!("shader.rs"), $($constant),*];
    };
}

files! {
    BLAKE2S = "blake2s",
    CIRCLE_ACROSS = "circle/across",
    CIRCLE_BUTTERFLY = "circle/butterfly",
    CIRCLE_COPY = "circle/copy",
    CIRCLE_DEEP = "circle/deep",
    CIRCLE_DOMAIN = "circle/domain",
    CIRCLE_EVALUATE = "circle/evaluate",
    CIRCLE_FFT = "circle/fft",
    CIRCLE_FOLD = "circle/fold",
    CIRCLE_LOWER = "circle/lower",
    CIRCLE_NUMBERS = "circle/numbers",
    CIRCLE_QUOTIENT = "circle/quotient",
    CIRCLE_TWIDDLES = "circle/twiddles",
    CONTRACT = "contract",
    DIGEST = "digest",
    ELEMENTWISE = "elementwise",
    EXTENSION = "extension",
    FIELD = "field",
    GATHER = "gather",
    GRIND = "grind",
    INVERT = "invert",
    KECCAK = "keccak",
    LEAVES = "leaves",
    LEVEL = "level",
    NTT = "ntt",
    PAIR = "pair",
    PRELUDE = "prelude",
    PRODUCT_32 = "product_32",
    PRODUCT_64 = "product_64",
    REMAINDER = "remainder",
    ROUND = "round",
    SPONGE = "sponge",
    SUBTREES = "subtrees",
    SUM = "sum",
    TRANSPOSE = "transpose",
}

/// A kernel, with everything that is constant in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Shader {
    Grind { unrolled: bool },
    Leaves(Hashing),
    Level(Hashing),
    Subtrees(Hashing),
    Transpose,
    Remainder(Prime),
    Ntt { prime: Prime, layers: usize },
    Contract(Extension),
    Round(Extension),
    Elementwise(Prime),
    Sum(Prime),
    Invert(Prime),
    Gather,
    Circle(Circle),
}

/// A kernel of the Circle STARK.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Circle {
    Twiddles,
    Fft { inverse: bool, layers: usize },
    Across { inverse: bool },
    Copy,
    Quotient,
    Evaluate,
    Deep,
    Lower,
    Fold,
}

impl Circle {
    fn source(self, wide: bool) -> String {
        let numbers = field(Prime::Mersenne31, wide) + CIRCLE_NUMBERS;
        let domain = numbers.clone() + CIRCLE_DOMAIN;
        let pairs = |inverse| constant("INVERSE", u8::from(inverse)) + CIRCLE_BUTTERFLY;
        match self {
            Self::Twiddles => domain + CIRCLE_TWIDDLES,
            Self::Fft { inverse, layers } => {
                let butterflies = butterflies(layers, &["load", "store"], inverse);
                domain + &pairs(inverse) + &butterflies + CIRCLE_FFT
            }
            Self::Across { inverse } => domain + &pairs(inverse) + CIRCLE_ACROSS,
            Self::Copy => CIRCLE_COPY.into(),
            Self::Quotient => domain + CIRCLE_QUOTIENT,
            Self::Evaluate => numbers + CIRCLE_EVALUATE,
            Self::Deep => domain + CIRCLE_DEEP,
            Self::Lower => domain + CIRCLE_LOWER,
            Self::Fold => domain + CIRCLE_FOLD,
        }
    }
}

impl Shader {
    /// `wide` says whether the device has 64-bit integers.
    pub fn source(self, wide: bool) -> String {
        let field = |prime| field(prime, wide);
        let body = match self {
            Self::Grind { unrolled } => permutation(unrolled) + GRIND,
            Self::Leaves(hashing) => tree(hashing) + LEAVES,
            Self::Level(hashing) => tree(hashing) + PAIR + LEVEL,
            Self::Subtrees(hashing) => tree(hashing) + PAIR + SUBTREES,
            Self::Transpose => TRANSPOSE.into(),
            Self::Remainder(prime) => field(prime) + REMAINDER,
            Self::Ntt { prime, layers } => {
                let moves = ["load_message", "load_codeword", "store"];
                field(prime) + &butterflies(layers, &moves, false) + NTT
            }
            Self::Contract(over) => field(over.prime) + &extension(over) + CONTRACT,
            Self::Round(over) => {
                field(over.prime) + &extension(over) + &hash(Hash::Keccak256) + ROUND
            }
            Self::Elementwise(prime) => field(prime) + ELEMENTWISE,
            Self::Sum(prime) => field(prime) + SUM,
            Self::Invert(prime) => field(prime) + INVERT,
            Self::Gather => GATHER.into(),
            Self::Circle(kernel) => kernel.source(wide),
        };
        constant("THREADS", THREADS) + &constant("GROUPS_ACROSS", GROUPS_ACROSS) + PRELUDE + &body
    }
}

fn constant(name: &str, value: impl std::fmt::Display) -> String {
    format!("const {name} = {value}u;\n")
}

fn field(prime: Prime, wide: bool) -> String {
    constant("P", prime.order())
        + &constant("P_INVERSE", prime.order_inverse())
        + &constant("R_SQUARED", prime.to_montgomery(prime.to_montgomery(1)))
        + if wide { PRODUCT_64 } else { PRODUCT_32 }
        + FIELD
}

fn extension(Extension { prime, degree, reduction }: Extension) -> String {
    let terms = reduction[..degree].iter().map(|&term| format!("{}u,", prime.to_montgomery(term)));
    let terms: String = terms.collect();
    let mut source = constant("DEGREE", degree) + &format!("const REDUCTION = array({terms});\n");
    for line in EXTENSION.split_inclusive('\n') {
        match line.trim_start().strip_prefix("@each") {
            Some(line) => source.extend((0..degree).map(|i| line.replace('#', &format!("{i}u")))),
            None => source += line,
        }
    }
    source
}

fn hash(hash: Hash) -> String {
    match hash {
        Hash::Keccak256 => constant("PADDING", 0x01) + KECCAK + SPONGE,
        Hash::Sha3_256 => constant("PADDING", 0x06) + KECCAK + SPONGE,
        Hash::Blake2s => BLAKE2S.into(),
    }
}

fn tree(hashing: Hashing) -> String {
    constant("DIGEST_BYTES", hashing.digest_bytes) + DIGEST + &hash(hashing.hash)
}

/// The first and last rounds stand outside any loop, where a grind needs little of them.
fn permutation(unrolled: bool) -> String {
    let round = |index: &dyn std::fmt::Display| format!("keccak_round(ROUND_CONSTANTS[{index}]);");
    let middle: String = if unrolled {
        (1..23).map(|index| round(&index)).collect()
    } else {
        format!("for (var i = 1u; i < 23; i++) {{ {} }}", round(&"i"))
    };
    format!("{KECCAK}fn permute() {{ {} {middle} {} }}\n", round(&0), round(&23))
}

/// WGSL cannot ask for a loop to be unrolled, and an index that is not constant spills its array.
fn butterflies(layers: usize, moves: &[&str], inverse: bool) -> String {
    let mut source = constant("LAYERS", layers) + &constant("TABLE_BITS", TABLE_BITS);
    for name in moves {
        let calls: String = (0..1 << layers).map(|i| format!("{name}({i});")).collect();
        source += &format!("fn {name}_all() {{ {calls} }}\n");
    }
    source += "fn split() {\nvar factor: u32;\n";
    for layer in (0..layers).map(|step| if inverse { layers - 1 - step } else { step }) {
        let half = 1 << (layers - layer - 1);
        for block in 0..1 << layer {
            source += &format!("factor = twiddle({layer}, {block});\n");
            for low in 2 * half * block..2 * half * block + half {
                source += &format!("butterfly({low}, {}, factor);\n", low + half);
            }
        }
    }
    source + "}\n"
}
