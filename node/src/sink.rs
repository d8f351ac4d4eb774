//! Where a reply is written: a piece at a time, no faster than its client reads.

use std::io::{self, ErrorKind, Write};

use hyper::body::Bytes;
use tokio::runtime::Handle;
use tokio::sync::mpsc::error::TrySendError;
use tokio::sync::mpsc::{self, Receiver, Sender};

use crate::limits;

const PIECE_BYTES: usize = 1 << 20;

/// A reply that ends without a last piece has failed.
pub struct Piece {
    pub bytes: Bytes,
    pub is_last: bool,
}

/// By default it keeps the whole reply.
#[derive(Default)]
pub struct Sink {
    pub buffer: Vec<u8>,
    client: Option<Sender<Piece>>,
}

impl Sink {
    pub fn streaming() -> (Self, Receiver<Piece>) {
        let (client, pieces) = mpsc::channel(1);
        (Self { buffer: Vec::new(), client: Some(client) }, pieces)
    }

    pub fn send(&mut self, is_last: bool) -> io::Result<()> {
        let Some(client) = &self.client else { return Ok(()) };
        let sent = match client
            .try_send(Piece { bytes: std::mem::take(&mut self.buffer).into(), is_last })
        {
            Err(TrySendError::Full(piece)) => {
                Handle::current().block_on(client.send_timeout(piece, limits::PATIENCE)).is_ok()
            }
            other => other.is_ok(),
        };
        if sent { Ok(()) } else { Err(ErrorKind::BrokenPipe.into()) }
    }

    /// Writes bytes as a JSON string, without the serialiser's search for something to escape.
    pub fn write_hex(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.buffer.reserve(2 * bytes.len() + 8);
        self.buffer.extend(b"\"0x");
        let start = self.buffer.len();
        self.buffer.resize(start + 2 * bytes.len(), 0);
        alloy_primitives::hex::encode_to_slice(bytes, &mut self.buffer[start..])
            .map_err(io::Error::other)?;
        self.write_all(b"\"")
    }
}

impl Write for Sink {
    #[inline]
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if self.buffer.len() >= PIECE_BYTES {
            self.send(false)?;
        }
        self.buffer.extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
