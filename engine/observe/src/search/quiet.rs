//! The files that added nothing to an earlier run's searches. While unchanged, they are not read.
//!
//! Nothing that was found is kept, so a proof always comes from a file as it is now.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};

use super::{HitLocation, Search, SearchResult};
use crate::cache::{Cache, hash_of};
use crate::workspace::Project;

/// Fewer files are read about as fast as a cache would be.
const MIN_FILES_TO_CACHE: usize = 500;
/// Each edit of a document gives other searches, so they share this many files of the cache.
const SLOTS: u64 = 16;
/// The passes of one run may share a slot, and must not take each other's place.
const KEPT_IN_SLOT: usize = 3;

#[derive(Default, Serialize, Deserialize)]
pub struct QuietFiles {
    searches: u64,
    /// The hash of each file's path and stamp, and of the scopes that it is in.
    pub files: HashSet<u64>,
    first_hits: Vec<FirstHits>,
}

/// The files of a search's first hits. If one moves later or goes, skipped files are read again.
#[derive(Serialize, Deserialize)]
struct FirstHits {
    proof: Option<String>,
    /// These do not matter if there is a proof.
    weaker_hits: [Option<String>; 4],
}

impl FirstHits {
    fn of((search, result): (&Search, &SearchResult)) -> Self {
        let file_of = |place: &HitLocation| place.file.clone();
        let weaker_hits = [
            &result.perhaps,
            &result.other_use,
            &result.comment,
            &result.longer,
        ];
        Self {
            proof: result
                .proofs
                .first()
                .filter(|_| result.settles(search))
                .map(file_of),
            weaker_hits: weaker_hits.map(|hit| hit.as_ref().map(file_of)),
        }
    }

    fn is_within(&self, earlier: &Self) -> bool {
        let is_no_later = |(now, then): (&Option<String>, &Option<String>)| {
            then.is_none() || (now.is_some() && now <= then)
        };
        let mut weaker_hits = self.weaker_hits.iter().zip(&earlier.weaker_hits);
        is_no_later((&self.proof, &earlier.proof))
            && (self.proof.is_some() || weaker_hits.all(is_no_later))
    }
}

impl QuietFiles {
    /// `None` where a cache is not wanted, or not worth its files.
    pub fn cache(project: &Project, file_count: usize) -> Option<Cache> {
        let is_useful = file_count >= MIN_FILES_TO_CACHE && Cache::is_wanted();
        is_useful.then(|| Cache::about(&project.root)).flatten()
    }

    pub fn new(files: HashSet<u64>, searches: &[Search], results: &[SearchResult]) -> Self {
        Self {
            searches: hash_of(&searches),
            files,
            first_hits: searches.iter().zip(results).map(FirstHits::of).collect(),
        }
    }

    pub fn load(cache: &Cache, searches: &[Search]) -> Option<Self> {
        let searches = hash_of(&searches);
        let kept: Vec<Self> = cache.load(&slot(searches))?;
        kept.into_iter().find(|kept| kept.searches == searches)
    }

    pub fn save(self, cache: &Cache) {
        let slot = slot(self.searches);
        let mut kept: Vec<Self> = cache.load(&slot).unwrap_or_default();
        kept.retain(|other| other.searches != self.searches);
        kept.insert(0, self);
        kept.truncate(KEPT_IN_SLOT);
        cache.save(&slot, &kept);
    }

    /// Whether every search ended no later than it did when the earlier files were noted.
    pub fn is_within(&self, earlier: &Self) -> bool {
        let mut pairs = self.first_hits.iter().zip(&earlier.first_hits);
        pairs.all(|(now, then)| now.is_within(then))
    }
}

fn slot(searches: u64) -> (&'static str, u64) {
    ("quiet files", searches % SLOTS)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::search::{Declarations, Term};

    #[test]
    fn two_passes_that_share_a_slot_are_both_kept() {
        let folder = tempfile::tempdir().unwrap();
        let cache = Cache::in_folder(folder.path());
        let pass = |number: u64| Declarations::searches_for([&Term::use_of(number.to_string())]);
        let slot_of = |number: &u64| slot(hash_of(&pass(*number).as_slice()));
        let both = [
            0,
            (1..).find(|other| slot_of(other) == slot_of(&0)).unwrap(),
        ];
        for number in both {
            QuietFiles::new(HashSet::from([number]), &pass(number), &[]).save(&cache);
        }
        for number in both {
            let kept = QuietFiles::load(&cache, &pass(number)).unwrap();
            assert_eq!(kept.files, HashSet::from([number]));
        }
    }
}
