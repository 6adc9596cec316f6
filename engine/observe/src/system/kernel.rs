//! What Linux tells of its mounts and its parameters.

use std::path::{Path, PathBuf};

use truth_syntax::mounts::{self, Mount};

use crate::io_error::if_present;
use crate::limits::DOCUMENT_LIMIT;
use crate::observed::ObserveError;
use crate::workspace::Workspace;

const PARAMETERS: &str = "/proc/sys";
const MOUNTS: &str = "/proc/self/mountinfo";

/// A file system's room, in bytes.
#[derive(Clone, Copy, Debug)]
pub struct Space {
    pub total: u64,
    pub free: u64,
    /// The part of `free` that is not reserved for root.
    pub available: u64,
}

fn no_proc() -> ObserveError {
    ObserveError::unavailable("this host has no /proc")
        .with_remedy("run truth on Linux, with /proc mounted")
}

fn read(path: &Path) -> Result<Option<String>, ObserveError> {
    if_present(Workspace::disk().read_text(path, DOCUMENT_LIMIT)).map_err(ObserveError::of_host)
}

pub fn mounts() -> Result<Vec<Mount>, ObserveError> {
    let text = read(Path::new(MOUNTS))?.ok_or_else(no_proc)?;
    mounts::parse(&text)
        .ok_or_else(|| ObserveError::failed(format!("`{MOUNTS}` has an unknown form")))
}

/// `path` is below `/proc/sys`.
pub fn parameter(path: &str) -> Result<Option<String>, ObserveError> {
    if !Workspace::disk().is_folder(Path::new(PARAMETERS)) {
        return Err(no_proc());
    }
    let value = read(&Path::new(PARAMETERS).join(path))?;
    Ok(value.map(|value| value.trim().to_owned()))
}

#[cfg(target_os = "linux")]
#[allow(
    clippy::useless_conversion,
    reason = "the counts are narrower on some targets"
)]
pub fn space(mount_point: PathBuf) -> Result<Space, ObserveError> {
    let stat = nix::sys::statvfs::statvfs(&mount_point)
        .map_err(|errno| ObserveError::of_host(errno.into()))?;
    let bytes = |blocks| u64::from(blocks).saturating_mul(u64::from(stat.fragment_size()));
    Ok(Space {
        total: bytes(stat.blocks()),
        free: bytes(stat.blocks_free()),
        available: bytes(stat.blocks_available()),
    })
}

#[cfg(not(target_os = "linux"))]
pub fn space(_: PathBuf) -> Result<Space, ObserveError> {
    Err(no_proc())
}
