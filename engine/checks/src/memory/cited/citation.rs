//! What one document cites, and where.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use truth_model::source_map::SourceFile;
use truth_model::span::Span;
use truth_observe::history::LineKey;
use truth_syntax::markdown::{Mention, Mentioned, Stance};

/// Whom a document is written for, which says how much of what it names is this project's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Genre {
    /// For an agent that works on the project. A document that is imported by name counts as this.
    Instructions,
    /// For people who work on the project.
    Notes,
    /// A skill, command or subagent, which may have been written for any project.
    Skill,
    /// For the project's users, who have projects of their own.
    Guide,
}

/// One place where a document cites something.
pub struct Citation {
    pub what: Mentioned,
    pub span: Span,
    pub(super) stance: Stance,
    pub(super) genre: Genre,
    /// It is in a guide, and not in a section for those who work on the project.
    pub(super) is_for_users: bool,
    pub(super) cloned: Option<Arc<str>>,
    pub(super) line: usize,
    pub(super) line_key: LineKey,
    /// The document's text in `span`, with any backticks or link marks.
    pub(super) written: Box<str>,
}

/// Every place where one document cites one thing. It is the hint of an imported memory claim.
pub struct Citations {
    /// What is cited, as the document first has it.
    pub text: String,
    pub(super) document: Arc<Path>,
    /// Never empty.
    pub(super) places: Vec<Citation>,
}

impl Citations {
    /// Groups a document's mentions by what they cite, which gives each claim its key.
    pub fn by_key(
        document: &Path,
        genre: Genre,
        source: &SourceFile,
        mentions: Vec<Mention>,
    ) -> IndexMap<String, Self> {
        let document: Arc<Path> = document.into();
        let mut by_key = IndexMap::new();
        let mut line_keys = IndexMap::new();
        for mention in mentions {
            let key = mention.what.key().unwrap_or(&mention.text).to_owned();
            let citations = by_key.entry(key).or_insert_with(|| Self {
                text: mention.text,
                document: document.clone(),
                places: Vec::new(),
            });
            let key_of_line =
                || LineKey::of(&source.text[source.line(mention.line).unwrap_or_default()]);
            citations.places.push(Citation {
                what: mention.what,
                span: mention.span,
                stance: mention.stance,
                genre,
                is_for_users: genre == Genre::Guide && !mention.is_for_developers,
                cloned: mention.cloned,
                line: mention.line,
                line_key: *line_keys.entry(mention.line).or_insert_with(key_of_line),
                written: source.text[source.range(mention.span)].into(),
            });
        }
        by_key
    }

    pub fn first(&self) -> &Citation {
        &self.places[0]
    }
}
