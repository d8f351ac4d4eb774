//! The one place where bytes become text: UTF-8, or UTF-16 after its byte order mark.

use std::io::{self, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;

/// The same stream as UTF-8, without its mark. Bytes that are not UTF-8 pass unchanged.
pub fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// The text of bytes that have been read already, if they are text.
pub fn decode(bytes: &[u8]) -> Option<String> {
    io::read_to_string(decoded(bytes)).ok()
}
