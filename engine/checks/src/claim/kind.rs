//! What a kind of claim must provide.

use std::sync::Arc;

use truth_model::attachment::Attachment;
use truth_model::code::Severity;
use truth_model::report::Outcome;
use truth_model::source_map::SourceMap;
use truth_model::span::Span;

use super::{Check, Keys, Scope, Setting};

pub type ReadCheck = dyn Fn(&mut Keys, &mut Declaration) -> Option<Box<dyn Check>> + Send + Sync;

/// A table of the manifest whose entries are claims.
#[derive(Clone)]
pub struct Kind {
    pub name: &'static str,
    pub about: &'static About,
    /// The project's files alone decide its claims, so they can be judged on a git revision.
    pub is_static: bool,
    /// Its claims are judged after the other kinds', and can read their outcomes.
    pub reads_outcomes: bool,
    /// Its questions can hold a variable's value, so the log hides them.
    pub asks_with_secrets: bool,
    /// A key in which `${…}` is not expanded.
    pub verbatim_key: Option<&'static str>,
    pub support: Option<&'static Support>,
    /// Adds what shows only when all the outcomes are seen together.
    pub review: Option<fn(&mut [Outcome])>,
    /// Must take all of its keys before it gives up on any, because that is how the loader and the
    /// schema learn which keys there are.
    pub read: Arc<ReadCheck>,
}

impl Kind {
    /// A live kind with no extras.
    pub fn new<C: Check + 'static>(
        name: &'static str,
        about: &'static About,
        read: impl Fn(&mut Keys, &mut Declaration) -> Option<C> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            about,
            is_static: false,
            reads_outcomes: false,
            asks_with_secrets: false,
            verbatim_key: None,
            support: None,
            review: None,
            read: Arc::new(move |keys, declaration| Some(Box::new(read(keys, declaration)?))),
        }
    }

    /// As in "an env claim".
    pub fn describe(&self) -> String {
        let starts_with_vowel = self.name.starts_with(['a', 'e', 'i', 'o']);
        let article = if starts_with_vowel { "an" } else { "a" };
        format!("{article} {} claim", self.name)
    }
}

/// What a table of the manifest and each of its keys mean. Editors show it, from the schema.
pub struct About {
    pub table: &'static str,
    /// Each key with its meaning. A bare value is short for the first.
    pub keys: &'static [(&'static str, &'static str)],
}

impl About {
    pub fn shorthand(&self) -> &'static str {
        self.keys[0].0
    }
}

/// A table whose entries are no claims, but which a kind's claims share, as routes share
/// `[server]`. A manifest without the table inherits that of the manifest that includes it.
pub struct Support {
    pub section: &'static str,
    /// One entry, as in "a server".
    pub what: &'static str,
    pub about: &'static About,
    pub read: fn(&mut Keys, Span, &Scope) -> Attachment,
    /// The claim that an entry makes by itself, if it makes one.
    pub claim: fn(&Attachment) -> Option<SupportClaim>,
}

pub struct SupportClaim {
    /// The entry's key that asks for it.
    pub key: &'static str,
    pub severity: Setting<Severity>,
    pub check: Box<dyn Check>,
}

/// The claim that is being read, apart from its keys.
pub struct Declaration<'a> {
    pub subject: Setting<String>,
    pub span: Span,
    pub scope: &'a Scope,
    pub sources: &'a mut SourceMap,
    /// What an imported document knows of the claim that no key can say.
    pub hint: &'a Attachment,
    /// For an imported claim, the manifest's line that imports it, or `Span::NOWHERE`.
    pub imported_at: Option<Span>,
}

impl Declaration<'_> {
    pub fn is_imported(&self) -> bool {
        self.imported_at.is_some()
    }
}
