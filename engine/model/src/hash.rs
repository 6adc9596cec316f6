//! Hashes, written as lower-case hex.

use std::io::{self, Read};

use sha2::{Digest, Sha256};

pub fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn sha256_of_stream(reader: Box<dyn Read>) -> io::Result<String> {
    of_stream::<Sha256>(reader)
}

/// Hashes a stream of any length without holding it in memory.
pub fn of_stream<D: Digest>(mut reader: Box<dyn Read>) -> io::Result<String> {
    let mut hasher = D::new();
    let mut chunk = vec![0; 64 << 10];
    loop {
        match reader.read(&mut chunk)? {
            0 => return Ok(hex::encode(hasher.finalize())),
            length => hasher.update(&chunk[..length]),
        }
    }
}
