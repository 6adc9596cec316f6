//! Writing files in one step, so that a kill leaves each one either old or new.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::io_error::if_present;
use crate::os;

const MAX_LINKS: usize = 40;

/// How a file's name starts while it is being written. A kill can leave such a file behind.
pub(crate) const DRAFT_PREFIX: &str = ".truth-draft-";

/// Replaces a file, keeping its owner, its mode and any link to it. A device, a pipe or an open
/// descriptor is written to as it is.
pub fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let existing = if_present(fs::metadata(path))?;
    let is_special = existing
        .as_ref()
        .is_some_and(|metadata| !metadata.is_file());
    match descriptor_named_by(path) {
        Some(1) => {
            return io::stdout()
                .write_all(bytes)
                .and_then(|()| io::stdout().flush());
        }
        Some(2) => return io::stderr().write_all(bytes),
        None if !is_special => {}
        _ => return OpenOptions::new().append(true).open(path)?.write_all(bytes),
    }
    let target = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    match draft_beside(&target, bytes, existing.as_ref()) {
        Ok(draft) => Ok(draft.persist(target).map(drop)?),
        // Only root can give a file away, so another user's file can only be written in place.
        Err(error) if error.kind() == ErrorKind::PermissionDenied && existing.is_some() => {
            fs::write(target, bytes)
        }
        Err(error) => Err(error),
    }
}

/// The descriptor of this process that a path such as `/dev/stdout` stands for. The file behind it
/// is the shell's, and may be a log.
pub fn descriptor_named_by(path: &Path) -> Option<u32> {
    let follow = |link: &std::path::PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    let steps = std::iter::successors(std::path::absolute(path).ok(), follow);
    steps.take(MAX_LINKS).find_map(|step| {
        let in_table = ["/dev/fd", "/proc/self/fd"]
            .iter()
            .find_map(|table| step.strip_prefix(table).ok());
        in_table?.to_str()?.parse().ok()
    })
}

/// Opens a log for appending, and closes it to other users. New folders are closed too.
pub fn open_private_log(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        os::create_private_folders(folder)?;
    }
    let log = OpenOptions::new().create(true).append(true).open(path)?;
    match os::make_private(&log) {
        // It is another user's log, which that user has opened to this one.
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Ok(log),
        other => other.map(|()| log),
    }
}

/// Writes a new file, and fails if one exists.
pub fn create(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let target = std::path::absolute(path)?;
    draft_beside(&target, bytes, None)?.persist_noclobber(target)?;
    Ok(())
}

fn draft_beside(target: &Path, bytes: &[u8], like: Option<&Metadata>) -> io::Result<NamedTempFile> {
    let folder = target.parent().unwrap_or(target);
    // `create_new` follows the umask. By default, tempfile would make the file private.
    let mut draft = tempfile::Builder::new()
        .prefix(DRAFT_PREFIX)
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(original) = like {
        os::copy_owner(original, draft.as_file())?;
        draft.as_file().set_permissions(original.permissions())?;
    }
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    Ok(draft)
}
