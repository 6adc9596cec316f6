//! A claim, and what a kind of claim must provide.

use std::sync::Arc;

use crate::code::Severity;
use crate::finding::{Finding, Judgement};
use crate::manifest::{Entry, Keys};
use crate::observe::{Observations, Pending};
use crate::source::Span;

/// The typed part of a claim.
pub trait Check: Send + Sync {
    /// Tells what other claims should know of this one, before any is judged.
    fn announce(&self, _seen: &mut Observations, _selected: bool) {}

    /// Judges from evidence alone. Reading evidence that is not there yet asks for it, and yields `Pending`.
    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending>;
}

/// For a kind whose claims are of several types.
impl Check for Box<dyn Check> {
    fn announce(&self, seen: &mut Observations, selected: bool) {
        (**self).announce(seen, selected);
    }

    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        (**self).judge(seen)
    }
}

/// A claim that cannot be looked at, for a reason known at load time.
pub(crate) struct Blocked(pub Vec<Finding>);

impl Check for Blocked {
    fn judge(&self, _: &Observations) -> Result<Judgement, Pending> {
        Ok(Judgement::of(self.0.clone()))
    }
}

pub type ReadCheck = dyn Fn(&mut Keys, &mut Entry) -> Option<Box<dyn Check>> + Send + Sync;

/// What a table of the manifest means, and each of its keys. Editors show it, from the schema.
pub struct About {
    pub table: &'static str,
    /// A bare value is short for the first.
    pub keys: &'static [(&'static str, &'static str)],
}

impl About {
    pub fn shorthand(&self) -> &'static str {
        self.keys[0].0
    }
}

/// A table of the manifest whose entries are claims.
#[derive(Clone)]
pub struct Kind {
    pub name: &'static str,
    pub about: &'static About,
    /// A key in which `${…}` is not expanded.
    pub verbatim: Option<&'static str>,
    /// Judged after the other kinds, so that it can read their results.
    pub last: bool,
    /// Takes all its keys before it gives up on any, as that is how the known keys are learnt.
    pub read: Arc<ReadCheck>,
}

impl Kind {
    pub fn new<C: Check + 'static>(
        name: &'static str,
        about: &'static About,
        read: impl Fn(&mut Keys, &mut Entry) -> Option<C> + Send + Sync + 'static,
    ) -> Self {
        let read: Arc<ReadCheck> = Arc::new(move |keys, entry| Some(Box::new(read(keys, entry)?)));
        Self {
            name,
            about,
            verbatim: None,
            last: false,
            read,
        }
    }
}

pub struct Claim {
    pub id: String,
    pub kind: &'static str,
    pub subject: String,
    pub span: Span,
    pub imported: bool,
    /// The manifest's line that imported it, if one did.
    pub imported_at: Span,
    pub severity: Option<Severity>,
    pub reason: Option<String>,
    pub tags: Vec<String>,
    pub weight: u32,
    /// Why the manifest switches it off.
    pub skip: Option<String>,
    pub(crate) last: bool,
    pub(crate) check: Box<dyn Check>,
}
