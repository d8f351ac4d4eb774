//! Our additive domain behind Plonky3's traits.

use p3_commit::Encoder;
use p3_matrix::Matrix;
use p3_matrix::dense::RowMajorMatrix;
use p3_multilinear_util::point::Point;
use p3_whir::{WhirDomain, WhirQueryPoint};

use crate::codeword::Message;
use crate::domain::{MAX_DEPTH, coordinates};
use crate::element::Element;

/// The code of Plonky3's `BinaryWhirDomain`, over [`Element`] and with queries that are not stratified.
#[derive(Clone, Copy, Debug)]
pub struct Additive;

impl Encoder<Element> for Additive {
    fn encode_batch(
        &self,
        message: RowMajorMatrix<Element>,
        rate: usize,
    ) -> RowMajorMatrix<Element> {
        let (width, rows, mut codeword) = (message.width, message.height() << rate, Vec::new());
        Message::from_rows(message.values, width).encode(0, rows, &mut codeword);
        RowMajorMatrix::new(codeword, width)
    }
}

impl WhirDomain<Element, Element> for Additive {
    fn protocol_id(&self) -> &'static [u8] {
        b"extfield/cantor/1"
    }

    fn max_log_domain_size(&self) -> usize {
        MAX_DEPTH
    }

    fn encode_extension_batch_padded(
        &self,
        message: RowMajorMatrix<Element>,
        _: usize,
    ) -> RowMajorMatrix<Element> {
        self.encode_batch(message, 0)
    }

    fn query_point(&self, _: usize, variables: usize, index: usize) -> WhirQueryPoint<Element> {
        WhirQueryPoint::Multilinear(Point::new(coordinates(index, variables).collect()))
    }
}
