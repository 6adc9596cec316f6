//! A claim as it was written or imported, and the step that makes it a typed one.

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Keys, Project, Setting};
use crate::check::route::Server;
use crate::claim::{Blocked, Check, Claim, Kind};
use crate::document::{Node, Table, Value};
use crate::finding::Finding;
use crate::source::{SourceMap, Span};

/// The keys that every claim takes.
pub(super) const COMMON_KEYS: &[(&str, &str)] = &[
    (
        "subject",
        "What the claim is about, where its key is only a name",
    ),
    ("severity", "Replaces the severity of its findings"),
    ("reason", "Why it matters; shown with its findings"),
    ("tags", "Names for `--only tag:NAME` and `--skip tag:NAME`"),
    ("weight", "Its share of the score; 1 by default"),
    ("skip", "true, or the reason why it is not judged"),
];

/// What an imported document knows of a claim that no key can say.
#[derive(Clone, Default)]
pub(crate) enum Hint {
    #[default]
    None,
    Operation(crate::check::route::Operation),
    /// A service of the Compose file in this folder, which no other project's container can be.
    ComposeService(PathBuf),
    Cited(Arc<crate::check::memory::Cited>),
}

pub(crate) struct Draft {
    pub kind: &'static str,
    /// What stands before `<kind>.` in the id.
    pub prefix: String,
    pub key: String,
    /// The key with its variables filled in.
    pub subject: Node,
    pub keys: Table,
    /// The manifest's entry that imported it, whose keys win over the document's.
    pub import: Option<Arc<Node>>,
    pub hint: Hint,
}

impl Draft {
    pub fn new(kind: &'static str, key: impl Into<String>, span: Span) -> Self {
        let key = key.into();
        let subject = Node::text(key.clone(), span);
        Self {
            kind,
            prefix: String::new(),
            key,
            subject,
            keys: Table::new(),
            import: None,
            hint: Hint::None,
        }
    }

    pub fn id(&self) -> String {
        format!("{}{}.{}", self.prefix, self.kind, self.key)
    }

    /// The draft's keys over all that it inherits.
    pub fn keys<'a>(&'a self, what: &'a str, scope: &'a Scope) -> Keys<'a> {
        let import = self.import.as_ref().and_then(|import| import.as_table());
        let defaults = scope.defaults.get(self.kind).and_then(Node::as_table);
        Keys::new(
            what,
            [
                Some(&self.keys).filter(|_| import.is_none()),
                import,
                Some(&self.keys),
                defaults,
            ]
            .into_iter()
            .flatten(),
        )
    }

    pub fn subject(&self, keys: &mut Keys) -> Setting<String> {
        let written = keys
            .take("subject")
            .or_else(|| keys.read("subject", &self.subject));
        written.unwrap_or_else(|| Setting::new(self.key.clone(), self.subject.span))
    }

    pub fn to_claim(
        &self,
        kind: &Kind,
        scope: &Scope,
        sources: &mut SourceMap,
        problems: &mut Vec<Finding>,
    ) -> Option<Claim> {
        let what = describe(kind);
        let mut keys = self.keys(&what, scope);
        let (claim, check) = self.read(kind, scope, sources, &mut keys);
        let unset = keys.finish(problems);
        Some(Claim {
            check: if unset.is_empty() {
                check?
            } else {
                Box::new(Blocked(unset))
            },
            ..claim
        })
    }

    /// The claim, and apart from it the check, which may not be complete.
    fn read(
        &self,
        kind: &Kind,
        scope: &Scope,
        sources: &mut SourceMap,
        keys: &mut Keys,
    ) -> (Claim, Option<Box<dyn Check>>) {
        let span = self.subject.span;
        let subject = self.subject(keys);
        let shown_subject = subject.to_string();
        if shown_subject.trim().is_empty() {
            keys.invalid(
                span,
                format!("{} needs a subject", describe(kind)),
                "name what it is about in its key",
            );
        }
        let (imported, imported_at) = (
            self.import.is_some(),
            self.import.as_ref().map_or(Span::NOWHERE, |it| it.span),
        );
        let check = (kind.read)(
            keys,
            &mut Entry {
                subject,
                span,
                scope,
                sources,
                hint: &self.hint,
                imported,
                imported_at,
            },
        );
        let claim = Claim {
            id: self.id(),
            kind: kind.name,
            subject: shown_subject,
            span,
            imported,
            imported_at,
            severity: keys.plain("severity"),
            reason: keys.shown("reason"),
            tags: keys
                .list::<String>("tags")
                .iter()
                .flat_map(|tags| tags.iter())
                .map(|tag| tag.to_string())
                .collect(),
            weight: keys.plain("weight").unwrap_or(1),
            skip: read_skip(keys),
            last: kind.last,
            check: Box::new(Blocked(Vec::new())),
        };
        (claim, check)
    }
}

pub(crate) fn describe(kind: &Kind) -> String {
    format!(
        "{} {} claim",
        if kind.name.starts_with(['a', 'e', 'i']) {
            "an"
        } else {
            "a"
        },
        kind.name
    )
}

/// Asks for every key that claims of this kind take, by reading one that has none.
pub(crate) fn take_every_key(kind: &Kind, scope: &Scope, keys: &mut Keys) {
    Draft::new(kind.name, "", Span::NOWHERE).read(kind, scope, &mut SourceMap::default(), keys);
}

fn read_skip(keys: &mut Keys) -> Option<String> {
    let node = keys.node_of::<String>("skip")?;
    // Text too, as `skip = "${env:NO_DOCKER:-false}"` gives text.
    let switch = |text: &str| match text.trim().to_lowercase().as_str() {
        "" | "0" | "false" | "no" | "off" => Some(false),
        "1" | "true" | "yes" | "on" => Some(true),
        _ => None,
    };
    if let Value::Hidden(hidden) = &node.value {
        let on = hidden
            .value
            .as_ref()
            .is_ok_and(|value| switch(value.expose()) != Some(false));
        return on.then(|| format!("skipped by `{}`", hidden.shown));
    }
    let reason = keys.read::<String>("skip", node)?.into_value();
    switch(&reason).map_or(Some(reason), |on| {
        on.then(|| "skipped in the manifest".to_owned())
    })
}

/// What the claims of one manifest share.
pub struct Scope {
    /// The manifest's folder, to which its paths are relative.
    pub folder: PathBuf,
    pub project: Arc<Project>,
    pub(crate) servers: IndexMap<String, Arc<Server>>,
    pub(crate) env_files: Vec<PathBuf>,
    pub(crate) defaults: Table,
    /// By id.
    pub(crate) drafts: IndexMap<String, Draft>,
    pub(crate) prefix: String,
}

impl Scope {
    /// Another claim of the same manifest.
    pub(crate) fn sibling(&self, kind: &str, key: &str) -> Option<&Draft> {
        self.drafts.get(&format!("{}{kind}.{key}", self.prefix))
    }
}

/// The claim that is being read, apart from its keys.
pub struct Entry<'a> {
    pub subject: Setting<String>,
    pub span: Span,
    pub scope: &'a Scope,
    pub sources: &'a mut SourceMap,
    pub(crate) hint: &'a Hint,
    pub(crate) imported: bool,
    pub(crate) imported_at: Span,
}
