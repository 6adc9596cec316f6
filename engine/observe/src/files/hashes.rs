//! The hashes of a file. Its text goes no further than this module.

use std::path::Path;

use truth_model::hash;
use truth_syntax::encoding::{self, Encoding};

use crate::io_error::if_present;
use crate::limits::DOCUMENT_LIMIT;
use crate::observed::ObserveError;
use crate::workspace::Workspace;

#[derive(Clone, Debug)]
pub struct FileHashes {
    pub sha256: String,
    pub bytes: usize,
    /// The hashes that the same text would have if it were saved another way, each with words for
    /// what would differ.
    resaved: Vec<(String, &'static str)>,
}

impl FileHashes {
    /// What differs, if `sha256` is the hash of this same text saved another way.
    pub fn resaved_difference(&self, sha256: &str) -> Option<&'static str> {
        let resaved = self.resaved.iter().find(|(hash, _)| hash == sha256);
        resaved.map(|(_, difference)| *difference)
    }
}

pub fn hash_file(workspace: &Workspace, path: &Path) -> Result<Option<FileHashes>, ObserveError> {
    let bytes = if_present(workspace.read_bytes(path, DOCUMENT_LIMIT))?;
    Ok(bytes.map(|bytes| FileHashes {
        sha256: hash::sha256(&bytes),
        bytes: bytes.len(),
        resaved: resaved_hashes(&bytes),
    }))
}

/// The plain hash of a regular file of any size.
pub fn sha256_of_file(workspace: &Workspace, path: &Path) -> Result<Option<String>, ObserveError> {
    Ok(if_present(
        workspace.open(path).and_then(hash::sha256_of_stream),
    )?)
}

fn resaved_hashes(bytes: &[u8]) -> Vec<(String, &'static str)> {
    let own_encoding = Encoding::of(bytes);
    let text = encoding::decode(bytes.to_vec());
    // If decoding loses bytes, two different files could decode to the same text.
    if own_encoding.encode(&text) != bytes {
        return Vec::new();
    }
    let with_lf = text.replace("\r\n", "\n");
    let with_crlf = with_lf.replace('\n', "\r\n");
    let mut hashes = Vec::new();
    for variant in [&with_lf, &with_crlf, &text] {
        for encoding in [Encoding::Utf8, Encoding::Utf8WithMark] {
            let difference = match (*variant != text, encoding != own_encoding) {
                (true, true) => "its line endings and byte-order mark",
                (true, false) => "its line endings",
                (false, _) => "its byte-order mark",
            };
            hashes.push((hash::sha256(&encoding.encode(variant)), difference));
        }
    }
    hashes
}
