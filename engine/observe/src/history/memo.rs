//! The answers of an earlier run, about the history of the same commit. They hold ids, paths and
//! names, and never a file's text.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::sync::Mutex;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::commit::CommitId;
use crate::cache::{Cache, hash_of};
use crate::threads::lock;

/// The answers for so many commits are kept, each set in a file of its own.
const SLOTS: u64 = 8;
/// In a larger file, only the answers that the last run used are kept.
const MAX_BYTES: usize = 4 << 20;

/// By the hash of the question.
type Answers = HashMap<u64, Box<[u8]>>;

pub struct Memo {
    cache: Cache,
    head: CommitId,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    answers: Answers,
    used: HashSet<u64>,
    has_grown: bool,
    is_worth_saving: bool,
}

impl Memo {
    /// `None` if the user wants no cache, or there is no place for one.
    pub fn open(root: &Path, head: CommitId, is_base: bool) -> Option<Self> {
        // A change and its base are read in one run, and must not take each other's place.
        let cache = Cache::about(&(root, is_base)).filter(|_| Cache::is_wanted())?;
        let kept: Option<(CommitId, Answers)> = cache.load(&slot(head));
        let answers = kept.filter(|(of, _)| *of == head).map(|(_, kept)| kept);
        let state = State {
            is_worth_saving: answers.is_some(),
            answers: answers.unwrap_or_default(),
            ..State::default()
        };
        Some(Self {
            cache,
            head,
            state: Mutex::new(state),
        })
    }

    /// A short history is read about as fast as a cache would be, so nothing is saved without this.
    pub fn note_long_history(&self) {
        lock(&self.state).is_worth_saving = true;
    }

    pub fn get<T: DeserializeOwned>(&self, key: u64) -> Option<T> {
        let mut state = lock(&self.state);
        state.used.insert(key);
        postcard::from_bytes(state.answers.get(&key)?).ok()
    }

    pub fn put(&self, key: u64, answer: &impl Serialize) {
        if let Ok(bytes) = postcard::to_stdvec(answer) {
            let mut state = lock(&self.state);
            state.answers.insert(key, bytes.into());
            state.has_grown = true;
        }
    }
}

impl Drop for Memo {
    fn drop(&mut self) {
        let state = &mut *lock(&self.state);
        if !state.has_grown || !state.is_worth_saving {
            return;
        }
        let size: usize = state.answers.values().map(|answer| answer.len()).sum();
        if size > MAX_BYTES {
            state.answers.retain(|key, _| state.used.contains(key));
        }
        self.cache
            .save(&slot(self.head), &(self.head, &state.answers));
    }
}

fn slot(head: CommitId) -> (&'static str, u64) {
    ("history", hash_of(&head) % SLOTS)
}
