//! The one reader for text inputs, and the one writer.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Write};
use std::path::Path;

use crate::paths;

const MIB: u64 = 1 << 20;
/// The most bytes in a manifest, a script or a dotenv file.
pub const MANIFEST_LIMIT: u64 = 16 * MIB;
/// The most bytes in an imported document.
pub const DOCUMENT_LIMIT: u64 = 64 * MIB;

/// How the name of a file starts while it is being written. A kill leaves it behind.
pub(crate) const DRAFT_PREFIX: &str = ".truth-draft-";

/// How a text was stored, so that an edit can be written back the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf8WithMark,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0xEF, 0xBB, 0xBF, ..] => Self::Utf8WithMark,
            [0xFF, 0xFE, ..] => Self::Utf16Le,
            [0xFE, 0xFF, ..] => Self::Utf16Be,
            _ => Self::Utf8,
        }
    }

    pub fn encode(self, text: &str) -> Vec<u8> {
        let marked = || "\u{feff}".encode_utf16().chain(text.encode_utf16());
        match self {
            Self::Utf8 => text.into(),
            Self::Utf8WithMark => format!("\u{feff}{text}").into(),
            Self::Utf16Le => marked().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => marked().flat_map(u16::to_be_bytes).collect(),
        }
    }
}

/// The text in these bytes, without a byte-order mark. What is not valid becomes U+FFFD.
pub fn decode(mut bytes: Vec<u8>) -> String {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        String::from_utf16_lossy(
            &bytes[2..]
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(unit)
                .collect::<Vec<_>>(),
        )
    };
    match Encoding::of(&bytes) {
        Encoding::Utf16Le => return utf16(u16::from_le_bytes),
        Encoding::Utf16Be => return utf16(u16::from_be_bytes),
        Encoding::Utf8WithMark => drop(bytes.drain(..3)),
        Encoding::Utf8 => {}
    }
    String::from_utf8(bytes)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

/// The bytes of a regular file. A pipe or a device is refused, as reading it may never end.
pub fn read_bytes(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let metadata = fs::metadata(path)?;
    if !metadata.is_file() {
        let what = if metadata.is_dir() {
            "it is a folder"
        } else {
            "it is not a regular file"
        };
        return Err(io::Error::new(ErrorKind::InvalidInput, what));
    }
    let too_large = || {
        io::Error::new(
            ErrorKind::FileTooLarge,
            format!("it is over the limit of {} MiB", limit / MIB),
        )
    };
    if metadata.len() > limit {
        return Err(too_large());
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    File::open(path)?.take(limit + 1).read_to_end(&mut bytes)?;
    if bytes.len() as u64 > limit {
        Err(too_large())
    } else {
        Ok(bytes)
    }
}

pub fn read_text(path: &Path, limit: u64) -> io::Result<String> {
    let text = decode(read_bytes(path, limit)?);
    if text.contains('\0') {
        return Err(io::Error::new(
            ErrorKind::InvalidData,
            "it is not text (save it as UTF-8)",
        ));
    }
    Ok(text)
}

pub fn is_absent(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::NotFound | ErrorKind::NotADirectory | ErrorKind::InvalidFilename
    )
}

/// An I/O error in words that fit after a colon.
pub fn cause(error: &io::Error) -> String {
    match error.kind() {
        ErrorKind::NotFound => "it does not exist".to_owned(),
        _ if error.raw_os_error().is_some() => {
            let text = error.to_string().to_lowercase();
            text.split(" (os error")
                .next()
                .unwrap_or_default()
                .trim_end_matches('.')
                .to_owned()
        }
        _ => error.to_string(),
    }
}

pub fn cannot_read(name: impl Display, error: &io::Error) -> String {
    format!("cannot read `{name}`: {}", cause(error))
}

pub fn cannot_write(name: impl Display, error: &io::Error) -> String {
    let why = if error.kind() == ErrorKind::NotFound {
        "its folder does not exist".to_owned()
    } else {
        cause(error)
    };
    format!("cannot write `{name}`: {why}")
}

/// Replaces a file in one step, keeping its permissions and any link to it. A device or a pipe is written to.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
        return fs::write(path, bytes);
    }
    let target = paths::follow_links(path).or_else(|_| std::path::absolute(path))?;
    let draft = draft_beside(&target, bytes)?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.persist(target).map(drop).map_err(|error| error.error)
}

/// Writes a new file in one step, and never over an existing one.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = std::path::absolute(path)?;
    draft_beside(&target, bytes)?
        .persist_noclobber(target)
        .map(drop)
        .map_err(|error| error.error)
}

fn draft_beside(target: &Path, bytes: &[u8]) -> io::Result<tempfile::NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    // `create_new` follows the umask, where tempfile's default would make the file private.
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_reads_back_and_is_recognised() {
        for encoding in [
            Encoding::Utf8,
            Encoding::Utf8WithMark,
            Encoding::Utf16Le,
            Encoding::Utf16Be,
        ] {
            let bytes = encoding.encode("café 🦀\r\n");
            assert_eq!(Encoding::of(&bytes), encoding);
            assert_eq!(decode(bytes), "café 🦀\r\n");
        }
    }
}
