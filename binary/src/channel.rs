//! A prover's end of the conversation: what it sends goes into the proof and the transcript.

use extfield_protocol::ProveError;
use extfield_protocol::puzzle::Puzzle;
use extfield_protocol::transcript::Transcript;
use extfield_protocol::whir::Oracle;
use extfield_prover::{Backend, Job, Prover};

use crate::basis::Basis;
use crate::codeword::Codeword;
use crate::element::Element;
use crate::transcript::{self, VERSION};

/// All that a prover does to the verifier.
pub trait Channel {
    /// The proof so far.
    fn draft(&mut self) -> &mut Draft;

    /// Sends bytes that the transcript observes.
    fn send_bytes(&mut self, bytes: &[u8]) {
        self.draft().send(bytes);
    }

    /// Finds and sends the nonce of a proof of work, which has none at zero bits.
    fn work(&mut self, bits: usize) -> Result<(), ProveError> {
        self.draft().work(bits)
    }

    /// The codeword whose root is sent next.
    fn encode(&mut self, polynomial: &[Element], oracle: &Oracle) -> Codeword {
        self.draft().codeword(polynomial, oracle)
    }

    fn send(&mut self, elements: &[Element]) {
        let bytes = self.draft().basis.encode(elements);
        self.send_bytes(&bytes);
    }

    fn draw(&mut self) -> Element {
        let draft = self.draft();
        transcript::draw(&mut draft.transcript, draft.basis)
    }
}

/// A proof in the making.
pub struct Draft {
    pub bytes: Vec<u8>,
    pub transcript: Transcript,
    basis: Basis,
    digest_bytes: usize,
    job: Job,
}

impl Draft {
    /// `permutations` is the hashing that the proof is expected to take, for its progress.
    pub fn new(
        prover: &Prover,
        (basis, digest_bytes): (Basis, usize),
        parameter_digest: &[u8; 32],
        permutations: u64,
    ) -> Result<Self, ProveError> {
        let job = prover.job(permutations);
        if job.backend() == Backend::Reference {
            let fault = "binary fields have no reference prover; use the back end `cpu`";
            return Err(ProveError::Input(fault.to_owned()));
        }
        let transcript = transcript::start(digest_bytes, parameter_digest);
        Ok(Self { bytes: vec![VERSION.number()], transcript, basis, digest_bytes, job })
    }

    pub fn send(&mut self, bytes: &[u8]) {
        self.bytes.extend(bytes);
        self.transcript.observe(bytes);
    }

    pub fn work(&mut self, bits: usize) -> Result<(), ProveError> {
        if bits > 0 {
            let puzzle = Puzzle::pose(&mut self.transcript, bits, true);
            let nonce = self.job.grind(&puzzle, puzzle.nonces(0))?.ok_or(ProveError::NoNonce)?;
            self.send_nonce(&puzzle, nonce);
        }
        Ok(())
    }

    pub fn send_nonce(&mut self, puzzle: &Puzzle, nonce: u64) {
        self.bytes.extend(nonce.to_be_bytes());
        puzzle.accept(&mut self.transcript, nonce);
    }

    pub fn codeword(&self, polynomial: &[Element], oracle: &Oracle) -> Codeword {
        self.job.stage("commit", oracle.permutations(), |tick| {
            Codeword::new(polynomial, oracle, (self.basis, self.digest_bytes), tick)
        })
    }
}

impl Channel for Draft {
    fn draft(&mut self) -> &mut Draft {
        self
    }
}
