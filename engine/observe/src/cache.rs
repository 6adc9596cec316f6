//! What is kept between runs, in the user's cache folder. Any of it may be missing or damaged, and
//! is then worked out again.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{environment, os};

const OFF_SWITCH: &str = "TRUTH_NO_CACHE";
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// A folder of values, each filed under the hash of its key.
#[derive(Clone, Debug)]
pub struct Cache {
    folder: PathBuf,
    /// Another build of `truth` may work things out differently, so it gets other checksums.
    build: u64,
}

pub fn hash_of(value: &impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Cache {
    /// Whether the user wants work to be kept.
    pub fn is_wanted() -> bool {
        environment::setting(OFF_SWITCH).is_none()
    }

    /// The cache for one thing, such as a checkout. `None` if there is no place for it.
    pub fn about(subject: &impl Hash) -> Option<Self> {
        let top = environment::folder_or_in_home("XDG_CACHE_HOME", ".cache")?;
        let program = std::env::current_exe().ok()?.metadata().ok()?;
        Some(Self {
            folder: top.join(format!("truth/{:016x}", hash_of(subject))),
            build: hash_of(&(program.len(), program.modified().ok())),
        })
    }

    #[cfg(test)]
    pub fn in_folder(folder: &std::path::Path) -> Self {
        Self {
            folder: folder.to_owned(),
            build: 0,
        }
    }

    fn path(&self, key: &impl Hash) -> PathBuf {
        self.folder.join(format!("{:016x}", hash_of(key)))
    }

    fn checksum(&self, key: &impl Hash, content: &[u8]) -> [u8; 8] {
        hash_of(&(self.build, key, content)).to_le_bytes()
    }

    pub fn load<T: DeserializeOwned>(&self, key: &impl Hash) -> Option<T> {
        let bytes = fs::read(self.path(key)).ok()?;
        let (checksum, content) = bytes.split_first_chunk()?;
        if *checksum != self.checksum(key, content) {
            return None;
        }
        postcard::from_bytes(content).ok()
    }

    /// Returns whether it was saved. If not, that mostly only costs the next run some time.
    pub fn save(&self, key: &impl Hash, value: &impl Serialize) -> bool {
        let written = self.write(key, value);
        written
            .inspect_err(|error| tracing::info!("the cache cannot be written: {error}"))
            .is_ok()
    }

    fn write(&self, key: &impl Hash, value: &impl Serialize) -> io::Result<()> {
        if !self.folder.exists() {
            os::create_private_folders(&self.folder)?;
            // In CI the cache may lie inside the project, where it must not be searched as code.
            fs::write(self.folder.join(".gitignore"), "*\n")?;
            self.remove_old_neighbours()?;
        }
        let content = postcard::to_stdvec(value).map_err(io::Error::other)?;
        let mut draft = tempfile::NamedTempFile::new_in(&self.folder)?;
        draft.write_all(&self.checksum(key, &content))?;
        draft.write_all(&content)?;
        draft.persist(self.path(key))?;
        Ok(())
    }

    /// Checkouts and agents' sessions come and go, and nobody says when.
    fn remove_old_neighbours(&self) -> io::Result<()> {
        for entry in fs::read_dir(self.folder.with_file_name(""))? {
            let entry = entry?;
            let is_ours = u64::from_str_radix(&entry.file_name().to_string_lossy(), 16).is_ok();
            if is_ours && entry.metadata()?.modified()? + KEPT_FOR < SystemTime::now() {
                fs::remove_dir_all(entry.path())?;
            }
        }
        Ok(())
    }
}
