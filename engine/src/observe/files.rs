//! Single files: where a path leads, a fingerprint, the text, the values of a dotenv file.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use sha2::{Digest, Sha256};

use super::{Blind, Look};
use crate::document::dotenv::Dotenv;
use crate::secret::{self, Environment};
use crate::{file, paths};

#[derive(Clone, Debug)]
pub struct Entry {
    /// With every link resolved.
    pub real: PathBuf,
    pub is_folder: bool,
    pub modified: Option<SystemTime>,
}

/// What is at a path, in exactly this letter case.
pub fn entry(path: &Path) -> Look<Option<Entry>> {
    let metadata = match fs::metadata(path) {
        Ok(metadata) => metadata,
        Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => {
            return Err(Blind::Hidden(file::cause(&error)));
        }
        Err(_) => return Ok(None),
    };
    let real = paths::follow_links(path).map_err(|error| Blind::Failed(file::cause(&error)))?;
    // A file system that ignores case resolves to the stored spelling.
    let other_case =
        real != path && real.as_os_str().eq_ignore_ascii_case(path) && !path.is_symlink();
    Ok((!other_case).then(|| Entry {
        real,
        is_folder: metadata.is_dir(),
        modified: metadata.modified().ok(),
    }))
}

/// The text of a file; nothing if there is none.
pub fn text(path: &Path) -> Look<Option<String>> {
    present(file::read_text(path, file::MANIFEST_LIMIT))
}

fn present<T>(read: std::io::Result<T>) -> Look<Option<T>> {
    match read {
        Err(error) if file::is_absent(&error) => Ok(None),
        read => read
            .map(Some)
            .map_err(|error| Blind::Failed(file::cause(&error))),
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    hex(&Sha256::digest(bytes))
}

/// The hash of a regular file of any size; nothing if there is none.
pub fn sha256_of_file(path: &Path) -> Look<Option<String>> {
    let hash = || {
        fs::metadata(path)?
            .is_file()
            .then_some(())
            .ok_or_else(|| std::io::Error::other("it is not a regular file"))?;
        let (mut file, mut hasher, mut chunk) =
            (fs::File::open(path)?, Sha256::new(), vec![0; 1 << 16]);
        while let length @ 1.. = std::io::Read::read(&mut file, &mut chunk)? {
            hasher.update(&chunk[..length]);
        }
        Ok(hex(&hasher.finalize()))
    };
    present(hash())
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

/// The hashes of a file. Its text goes no further than this.
#[derive(Clone, Debug)]
pub struct Fingerprint {
    pub sha256: String,
    pub bytes: usize,
    /// The hashes it would have if it were saved another way, each with what would differ.
    pub resaved: Vec<(String, &'static str)>,
}

pub fn fingerprint(path: &Path) -> Look<Option<Fingerprint>> {
    let Some(bytes) = present(file::read_bytes(path, file::DOCUMENT_LIMIT))? else {
        return Ok(None);
    };
    let encoding = file::Encoding::of(&bytes);
    let text = file::decode(bytes.clone());
    let mut resaved = Vec::new();
    // Text that does not survive decoding has no other spellings: two such files could decode alike.
    if encoding.encode(&text) == bytes {
        let lf = text.replace("\r\n", "\n");
        for ending in [&lf, &lf.replace('\n', "\r\n"), &text] {
            for mark in [file::Encoding::Utf8, file::Encoding::Utf8WithMark] {
                let differs = match (*ending != text, mark != encoding) {
                    (true, true) => "its line endings and byte-order mark",
                    (true, false) => "its line endings",
                    (false, _) => "its byte-order mark",
                };
                resaved.push((sha256(&mark.encode(ending)), differs));
            }
        }
    }
    Ok(Some(Fingerprint {
        sha256: sha256(&bytes),
        bytes: bytes.len(),
        resaved,
    }))
}

#[derive(Debug)]
pub enum EnvFile {
    Absent,
    Read {
        values: Environment,
        lines: std::collections::HashMap<String, usize>,
    },
    Broken {
        why: String,
        line: Option<usize>,
    },
}

pub fn env_file(path: &Path) -> EnvFile {
    match text(path).map(|text| text.map(|text| Dotenv::parse(&text))) {
        Ok(None) => EnvFile::Absent,
        Ok(Some(Ok(dotenv))) => EnvFile::Read {
            values: dotenv.environment(secret::shell_variable),
            lines: dotenv
                .assignments
                .into_iter()
                .filter(|it| !it.commented)
                .map(|it| (it.name, it.line))
                .collect(),
        },
        Ok(Some(Err(error))) => EnvFile::Broken {
            why: error.message.to_owned(),
            line: Some(error.line),
        },
        Err(why) => EnvFile::Broken {
            why: why.to_string(),
            line: None,
        },
    }
}
