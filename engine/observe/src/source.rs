//! A source of evidence: the answers so far, and the questions that are still open.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use rayon::prelude::*;
use truth_model::words;

use crate::threads::{lock, map_on_threads};
use crate::trace;

const MAX_WAITING_THREADS: usize = 32;

/// The evidence has been asked for. Judge again when it is there.
#[derive(Clone, Copy, Debug)]
pub struct Pending(());

/// Every result, after going through all of them. Stopping at the first `Pending` would leave the
/// later questions for another round.
pub fn ask_all<T, E>(results: impl IntoIterator<Item = Result<T, E>>) -> Result<Vec<T>, E> {
    let asked: Vec<_> = results.into_iter().collect();
    asked.into_iter().collect()
}

pub trait Question: Ord + Hash + Send + Sync {
    /// False if `describe` never shows a value that a claim gave.
    const MAY_HOLD_SECRET: bool = true;

    /// The question in a few words, for the log.
    fn describe(&self) -> String;
}

impl Question for () {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        "all".to_owned()
    }
}

impl Question for String {
    fn describe(&self) -> String {
        self.clone()
    }
}

impl Question for PathBuf {
    fn describe(&self) -> String {
        self.display().to_string()
    }
}

/// An answer, and how long it took.
pub(crate) struct Timed<A> {
    answer: A,
    took: Duration,
}

impl<A> Timed<A> {
    pub fn run(work: impl FnOnce() -> A) -> Self {
        let started = Instant::now();
        let answer = work();
        Self {
            answer,
            took: started.elapsed(),
        }
    }
}

/// The work of answering one source's open questions.
pub(crate) struct Job<'a> {
    pub run: Box<dyn FnOnce() + Send + 'a>,
    /// The job waits or takes long, so it gets a thread of its own.
    pub is_slow: bool,
}

pub struct Source<Q, A> {
    answers: HashMap<Q, A>,
    /// Each open question, with its words for the log if that is on.
    open: Mutex<BTreeMap<Q, Option<String>>>,
    foreseen: BTreeSet<Q>,
}

impl<Q, A> Default for Source<Q, A> {
    fn default() -> Self {
        Self {
            answers: HashMap::new(),
            open: Mutex::default(),
            foreseen: BTreeSet::new(),
        }
    }
}

impl<Q: Question, A: Send> Source<Q, A> {
    /// The answer. If there is none yet, this asks the question.
    pub fn get<K>(&self, question: &K) -> Result<&A, Pending>
    where
        K: ToOwned<Owned = Q> + Hash + Eq + ?Sized,
        Q: Borrow<K>,
    {
        self.answers
            .get(question)
            .ok_or_else(|| self.ask(question.to_owned()))
    }

    /// As `get`, with all the questions asked in one round.
    pub fn get_all(&self, questions: impl IntoIterator<Item = Q>) -> Result<Vec<&A>, Pending>
    where
        Q: Clone,
    {
        ask_all(questions.into_iter().map(|question| self.get(&question)))
    }

    /// Gives the answer to a question, so that nothing is observed for it.
    pub fn supply(&mut self, question: Q, answer: A) {
        self.answers.insert(question, answer);
    }

    /// Adds a question that is answered only along with another, to save a second call later.
    pub fn foresee(&mut self, question: Q) {
        self.foreseen.insert(question);
    }

    /// Answers the open questions from a function. Returns whether there were any.
    pub fn answer_with(&mut self, mut answer: impl FnMut(&Q) -> A) -> bool {
        let open = std::mem::take(&mut *lock(&self.open));
        let had_questions = !open.is_empty();
        for question in open.into_keys() {
            let given = answer(&question);
            self.supply(question, given);
        }
        had_questions
    }

    fn ask(&self, question: Q) -> Pending {
        let label =
            trace::logs_questions().then(|| trace::label(question.describe(), Q::MAY_HOLD_SECRET));
        lock(&self.open).entry(question).or_insert(label);
        Pending(())
    }

    pub(crate) fn has_answers(&self) -> bool {
        !self.answers.is_empty()
    }

    pub(crate) fn has_open_questions(&self) -> bool {
        !lock(&self.open).is_empty()
    }

    /// A job for questions that are each answered at once, such as a file's size.
    pub(crate) fn quick<'a>(
        &'a mut self,
        name: &'static str,
        answer: impl Fn(&Q) -> A + Send + Sync + 'a,
    ) -> Option<Job<'a>> {
        let job = self.job(name, move |questions| {
            let timed = |question| Timed::run(|| answer(question));
            match questions {
                // Starting rayon's threads takes longer than one answer.
                [only] => vec![timed(only)],
                _ => questions.par_iter().map(timed).collect(),
            }
        })?;
        Some(Job {
            is_slow: false,
            ..job
        })
    }

    /// A job for questions that each keep a core busy.
    pub(crate) fn busy<'a>(
        &'a mut self,
        name: &'static str,
        answer: impl Fn(&Q) -> A + Send + Sync + 'a,
    ) -> Option<Job<'a>> {
        Some(Job {
            is_slow: true,
            ..self.quick(name, answer)?
        })
    }

    /// A job for questions that each wait on the network or on another program.
    pub(crate) fn waiting<'a>(
        &'a mut self,
        name: &'static str,
        answer: impl Fn(&Q) -> A + Send + Sync + 'a,
    ) -> Option<Job<'a>> {
        self.job(name, move |questions| {
            map_on_threads(questions, MAX_WAITING_THREADS, |question| {
                Timed::run(|| answer(question))
            })
        })
    }

    /// A job for questions that are answered together. Each is logged with the time for all.
    pub(crate) fn batch<'a>(
        &'a mut self,
        name: &'static str,
        answer_all: impl FnOnce(&[Q]) -> Vec<A> + Send + 'a,
    ) -> Option<Job<'a>> {
        self.job(name, move |questions| {
            let Timed {
                answer: answers,
                took,
            } = Timed::run(|| answer_all(questions));
            answers
                .into_iter()
                .map(|answer| Timed { answer, took })
                .collect()
        })
    }

    /// A job for the open questions, if there are any. `answer_all` gets them sorted.
    pub(crate) fn job<'a>(
        &'a mut self,
        name: &'static str,
        answer_all: impl FnOnce(&[Q]) -> Vec<Timed<A>> + Send + 'a,
    ) -> Option<Job<'a>> {
        let mut open = std::mem::take(&mut *lock(&self.open));
        if open.is_empty() {
            return None;
        }
        for question in std::mem::take(&mut self.foreseen) {
            open.entry(question).or_default();
        }
        let run = move || {
            let (questions, labels): (Vec<Q>, Vec<_>) = open.into_iter().unzip();
            let Timed {
                answer: answers,
                took,
            } = Timed::run(|| answer_all(&questions));
            assert_eq!(
                questions.len(),
                answers.len(),
                "every question gets an answer"
            );
            for (label, timed) in labels.iter().zip(&answers) {
                if let Some(label) = label {
                    tracing::debug!("{name}: {label} took {:.1?}", timed.took);
                }
            }
            tracing::info!(
                "{name}: {} in {took:.1?}",
                words::count(questions.len(), "question")
            );
            let answers = answers.into_iter().map(|timed| timed.answer);
            self.answers.extend(questions.into_iter().zip(answers));
        };
        Some(Job {
            run: Box::new(run),
            is_slow: true,
        })
    }
}
