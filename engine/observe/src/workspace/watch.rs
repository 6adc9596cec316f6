//! Notices when this process reads the file that it is going to write.

use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// A command has one output. It is kept here so that it holds for every workspace on the disk.
static WATCHED: OnceLock<Watched> = OnceLock::new();

struct Watched {
    real_path: PathBuf,
    size: u64,
    was_read: AtomicBool,
}

pub fn start(path: &Path) {
    // A file that is not there has nothing to lose.
    if let (Ok(real_path), Ok(metadata)) = (dunce::canonicalize(path), path.metadata()) {
        WATCHED.get_or_init(|| Watched {
            real_path,
            size: metadata.len(),
            was_read: AtomicBool::new(false),
        });
    }
}

pub fn was_read() -> bool {
    WATCHED
        .get()
        .is_some_and(|watched| watched.was_read.load(Relaxed))
}

pub(super) fn may_be_watched(metadata: &Metadata) -> bool {
    WATCHED
        .get()
        .is_some_and(|watched| watched.size == metadata.len())
}

pub(super) fn note_read(path: &Path, file: &File) {
    let Some(watched) = WATCHED.get() else {
        return;
    };
    // The size is cheaper to get than the real path.
    let has_its_size = file
        .metadata()
        .is_ok_and(|metadata| may_be_watched(&metadata));
    if has_its_size && dunce::canonicalize(path).is_ok_and(|real| real == watched.real_path) {
        watched.was_read.store(true, Relaxed);
    }
}
