//! Reed-Solomon codewords with their rows in bit-reversed order, for Plonky3.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use p3_commit::Encoder;
use p3_dft::Radix2DFTSmallBatch;
use p3_field::{ExtensionField, PrimeCharacteristicRing, TwoAdicField};
use p3_matrix::dense::RowMajorMatrix;
use p3_matrix::util::reverse_matrix_index_bits;
use p3_util::reverse_bits_len;
use p3_whir::{SecurityAssumption, WhirDomain, WhirQueryPoint};

/// Row `i` of `2^d` lies at `g^bitrev_d(i)`, so every subtree covers one coset.
#[derive(Clone, Default)]
pub(crate) struct BitReversed<F> {
    dft: Radix2DFTSmallBatch<F>,
    reordering_nanos: Arc<AtomicU64>,
}

impl<F: TwoAdicField> BitReversed<F> {
    /// The time spent on our row order, which a comparison must not charge to Plonky3.
    pub fn reordering(&self) -> Duration {
        Duration::from_nanos(self.reordering_nanos.load(Ordering::Relaxed))
    }
}

// Generic impls would overlap Plonky3's blanket ones for DFTs.
macro_rules! domain_over {
    ($F:ty) => {
        impl Encoder<$F> for BitReversed<$F> {
            fn encode_batch(&self, message: RowMajorMatrix<$F>, rate: usize) -> RowMajorMatrix<$F> {
                let mut codeword = self.dft.encode_batch(message, rate);
                let start = Instant::now();
                reverse_matrix_index_bits(&mut codeword);
                self.reordering_nanos
                    .fetch_add(start.elapsed().as_nanos() as u64, Ordering::Relaxed);
                codeword
            }
        }

        impl<EF: ExtensionField<$F>> WhirDomain<$F, EF> for BitReversed<$F> {
            fn protocol_id(&self) -> &'static [u8] {
                b"extfield/bit-reversed/1"
            }

            fn supports_security_assumption(&self, _: SecurityAssumption) -> bool {
                true
            }

            fn max_log_domain_size(&self) -> usize {
                <$F>::TWO_ADICITY
            }

            fn encode_extension_batch_padded(
                &self,
                message: RowMajorMatrix<EF>,
                _: usize,
            ) -> RowMajorMatrix<EF> {
                let width = message.width;
                let codeword = self.encode_batch(message.flatten_to_base(), 0);
                RowMajorMatrix::new(EF::reconstitute_from_base(codeword.values), width)
            }

            fn query_point(&self, depth: usize, _: usize, index: usize) -> WhirQueryPoint<$F> {
                let exponent = reverse_bits_len(index, depth) as u64;
                WhirQueryPoint::Univariate(<$F>::two_adic_generator(depth).exp_u64(exponent))
            }
        }
    };
}

domain_over!(p3_baby_bear::BabyBear);
domain_over!(p3_koala_bear::KoalaBear);
