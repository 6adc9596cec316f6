//! A source of evidence: the answers so far, and the questions that judges have put since the last look.

use std::borrow::Borrow;
use std::collections::{BTreeSet, HashMap};
use std::fmt;
use std::hash::Hash;
use std::sync::Mutex;

use crate::threads::{lock, on_threads};

/// The evidence has been asked for; judge again when it is there.
#[derive(Clone, Copy, Debug)]
pub struct Pending(());

/// Why there is nothing to see. An empty list never stands for either.
#[derive(Clone, Debug, PartialEq)]
pub enum Blind {
    /// It cannot be seen from here: by this user, on this platform.
    Hidden(String),
    /// The look failed.
    Failed(String),
}

impl fmt::Display for Blind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Self::Hidden(why) | Self::Failed(why)) = self;
        f.write_str(why)
    }
}

pub type Look<T> = Result<T, Blind>;

pub(super) type Job<'a> = Box<dyn FnOnce() + Send + 'a>;

pub struct Source<Q, A> {
    answers: HashMap<Q, A>,
    asked: Mutex<BTreeSet<Q>>,
    foreseen: BTreeSet<Q>,
}

impl<Q, A> Default for Source<Q, A> {
    fn default() -> Self {
        Self {
            answers: HashMap::new(),
            asked: Mutex::default(),
            foreseen: BTreeSet::new(),
        }
    }
}

impl<Q: Ord + Hash + Send + Sync, A: Send> Source<Q, A> {
    pub fn get<K>(&self, question: &K) -> Result<&A, Pending>
    where
        K: ToOwned<Owned = Q> + Hash + Eq + ?Sized,
        Q: Borrow<K>,
    {
        self.answers.get(question).ok_or_else(|| {
            lock(&self.asked).insert(question.to_owned());
            Pending(())
        })
    }

    /// Asks them all in one round, where `?` on each would take a round for each.
    pub fn get_all(&self, questions: impl IntoIterator<Item = Q>) -> Result<Vec<&A>, Pending>
    where
        Q: Clone,
    {
        all(questions.into_iter().map(|question| self.get(&question)))
    }

    /// Hands in an answer in place of a look.
    pub fn supply(&mut self, question: Q, answer: A) {
        self.answers.insert(question, answer);
    }

    /// A question to take along if the source is looked at anyway, so that it is not looked at twice.
    pub fn foresee(&mut self, question: Q) {
        self.foreseen.insert(question);
    }

    pub(super) fn is_asked(&self) -> bool {
        !lock(&self.asked).is_empty()
    }

    /// The work of answering the open questions, in their order, if there are any.
    pub(super) fn job<'a>(
        &'a mut self,
        look: impl FnOnce(&[Q]) -> Vec<A> + Send + 'a,
    ) -> Option<Job<'a>> {
        let mut asked = std::mem::take(&mut *lock(&self.asked));
        if asked.is_empty() {
            return None;
        }
        asked.append(&mut self.foreseen);
        Some(Box::new(move || {
            let questions: Vec<Q> = asked.into_iter().collect();
            let answers = look(&questions);
            assert_eq!(
                questions.len(),
                answers.len(),
                "every question gets an answer"
            );
            self.answers.extend(questions.into_iter().zip(answers));
        }))
    }

    /// As `job`, for questions that are answered one by one, on the cores.
    pub(super) fn each<'a>(
        &'a mut self,
        look: impl Fn(&Q) -> A + Send + Sync + 'a,
    ) -> Option<Job<'a>> {
        use rayon::prelude::*;
        self.job(move |questions| match questions {
            [only] => vec![look(only)],
            _ => questions.par_iter().map(&look).collect(),
        })
    }

    /// As `job`, for questions that wait on something else, and so get threads of their own.
    pub(super) fn each_waiting<'a>(
        &'a mut self,
        look: impl Fn(&Q) -> A + Send + Sync + 'a,
    ) -> Option<Job<'a>> {
        self.job(move |questions| on_threads(questions, 32, look))
    }
}

/// Every result, having gone through all of them even if one is pending.
pub fn all<T>(results: impl IntoIterator<Item = Result<T, Pending>>) -> Result<Vec<T>, Pending> {
    results
        .into_iter()
        .collect::<Vec<_>>()
        .into_iter()
        .collect()
}
