//! Writing files in one step, so that a kill leaves each one either old or new.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// How a file's name starts while it is being written. A kill can leave such a file behind.
pub(crate) const DRAFT_PREFIX: &str = ".truth-draft-";

/// Replaces a file, keeping its permissions and any link to it. A device or a pipe is written to.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file())
    {
        return fs::write(path, bytes);
    }
    let target = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let draft = draft_beside(&target, bytes)?;
    if let Some(metadata) = existing {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    draft.persist(target)?;
    Ok(())
}

/// Writes a new file, and fails if one exists.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = std::path::absolute(path)?;
    draft_beside(&target, bytes)?.persist_noclobber(target)?;
    Ok(())
}

fn draft_beside(target: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    // `create_new` follows the umask. By default, tempfile would make the file private.
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
