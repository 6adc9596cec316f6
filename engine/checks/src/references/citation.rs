//! A document, and the places where it cites something.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use truth_model::source_map::SourceFile;
use truth_observe::history::{Cited, CitingDocument, Keyed, line_key, words_key};
use truth_observe::workspace::Project;
use truth_syntax::markdown::{Mention, Mentioned, Part};
use truth_syntax::paths;

use super::own_names::LazyOwnNames;
use super::touched::Touched;

/// Whom a document is written for, which says how much of what it names is this project's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DocumentKind {
    /// For an agent that works on the project. A document that is imported by name counts as this.
    Instructions,
    /// For people who work on the project.
    Notes,
    /// A skill, command or subagent, which may have been written for any project.
    Skill,
    /// For the project's users, who have projects of their own.
    Guide,
    /// An agent's file in a template or a fixture, which may describe a project still to be made.
    Template,
}

/// How a document is read.
pub struct Reading<'a> {
    pub kind: DocumentKind,
    pub has_strict_imports: bool,
    /// If a change is judged, what it may have touched.
    pub touched: Option<&'a Touched>,
    pub own_names: &'a Arc<LazyOwnNames>,
}

pub struct Document {
    pub path: PathBuf,
    pub kind: DocumentKind,
    /// Its `@` imports start at its own folder alone, as in the files that Claude Code loads.
    pub has_strict_imports: bool,
    /// The submodule that it is in, whose own files and history judge it.
    pub submodule: Option<Project>,
    /// What history is asked about it.
    pub citing: CitingDocument,
    pub own_names: Arc<LazyOwnNames>,
}

/// One place where a document cites something.
pub struct Citation {
    pub mention: Mention,
    /// Its position among all of the document's.
    pub position: usize,
    /// The line that it stands in, or the lines.
    pub line: Box<str>,
    /// Where in that line it is.
    pub range: Range<usize>,
    /// A program writes this part of the document.
    pub is_generated: bool,
}

impl Citation {
    pub fn new(
        mention: Mention,
        position: usize,
        source: &SourceFile,
        generated: &[Range<usize>],
    ) -> Self {
        let Range { start, end } = source.range(mention.span);
        let line = source.line(mention.line).unwrap_or(start..end);
        Self {
            line: source.text[line.start..line.end.max(end)].into(),
            range: start - line.start..end - line.start,
            is_generated: generated.iter().any(|part| part.contains(&start)),
            position,
            mention,
        }
    }
}

impl Document {
    pub fn new(
        path: &Path,
        source: &SourceFile,
        mentions: &[Mention],
        generated: &[Range<usize>],
        reading: &Reading,
        project: &Project,
    ) -> Self {
        let submodule = submodule_of(path, project).map(|top| project.inner(top));
        let root = &submodule.as_ref().unwrap_or(project).root;
        let from_root = path.strip_prefix(root).ok().map(paths::with_slashes);
        Self {
            path: path.to_owned(),
            kind: reading.kind,
            has_strict_imports: reading.has_strict_imports,
            own_names: reading.own_names.clone(),
            citing: CitingDocument {
                path: from_root.map(Arc::from),
                cited: Keyed::new(
                    mentions
                        .iter()
                        .map(|mention| as_cited(mention, source))
                        .collect(),
                ),
                is_generated: generated.contains(&(0..source.text.len())),
            },
            submodule,
        }
    }

    /// Its path from the root, if it is in the project.
    pub fn name(&self) -> Option<&str> {
        self.citing.path.as_deref()
    }
}

/// The top of the checkout inside the project that has this file.
pub fn submodule_of<'p>(path: &'p Path, project: &Project) -> Option<&'p Path> {
    let checkout = project.workspace.checkout_root(path.parent()?);
    checkout.filter(|top| *top != project.root && top.starts_with(&project.root))
}

/// What history needs to find a mention in the document's earlier versions.
pub fn as_cited(mention: &Mention, source: &SourceFile) -> Cited {
    let line = &source.text[source.line(mention.line).unwrap_or_default()];
    let has_number = matches!(&mention.what, Mentioned::Path { part: Some(part), .. } if matches!(**part, Part::Lines(_)));
    Cited {
        text: mention.text.clone(),
        line_key: line_key(line),
        words_key: has_number.then(|| words_key(line)),
    }
}
