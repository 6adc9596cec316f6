//! Which old files were searched for which declarations, so that no pair is searched twice.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

/// As many as there are bits in a `ScanSet`.
const MAX_SCANS: usize = 32;

/// A bit for each scan.
pub type ScanSet = u32;

/// Each of these files was searched for each of these terms. Both are known by their hashes.
#[derive(Default, Serialize, Deserialize)]
pub struct Scan {
    pub terms: HashSet<u64>,
    pub files: HashSet<u64>,
    /// Each term with a file that declares it.
    pub hits: Vec<(u64, u64)>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Scans(Vec<Scan>);

impl Scans {
    pub fn add(&mut self, scan: Scan) {
        self.0.push(scan);
        if self.0.len() > MAX_SCANS {
            // The smallest is the cheapest to repeat.
            self.0.sort_by_key(|scan| scan.files.len());
            self.0.remove(0);
        }
    }

    pub fn hits(&self) -> impl Iterator<Item = &(u64, u64)> {
        self.0.iter().flat_map(|scan| &scan.hits)
    }

    pub fn such_that(&self, holds: impl Fn(&Scan) -> bool) -> ScanSet {
        let numbered = self.0.iter().enumerate();
        numbered
            .filter(|(_, scan)| holds(scan))
            .map(|(number, _)| 1 << number)
            .sum()
    }
}
