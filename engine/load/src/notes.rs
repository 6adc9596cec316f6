//! What the phases note down as they go, so that one run reports every problem.

use std::path::PathBuf;

use indexmap::IndexMap;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::report::LeftOut;
use truth_model::source_map::SourceMap;
use truth_model::span::Span;
use truth_observe::ObserveError;
use truth_observe::workspace::{Project, Unlisted};
use truth_syntax::document::{Node, Table, Value};
use truth_syntax::glob::FileGlob;

use crate::not_loaded::NotLoaded;
use crate::unread::Unread;

#[derive(Default)]
pub struct Notes {
    pub sources: SourceMap,
    pub problems: Vec<Finding>,
    pub left_out: Vec<LeftOut>,
    /// By name.
    pub unread: IndexMap<String, Unread>,
    /// By the name of the document.
    pub not_loaded: IndexMap<String, NotLoaded>,
}

impl Notes {
    pub fn invalid(&mut self, span: Span, message: String, help: impl Into<String>) {
        self.problems.push(
            Finding::new(Code::ManifestInvalid, message)
                .at(span)
                .help(help),
        );
    }

    pub fn claimed_twice(&mut self, id: &str, span: Span) {
        let help = "give one of them another key, and a `subject`";
        self.invalid(span, format!("`{id}` is claimed twice"), help);
    }

    pub fn leave_out(&mut self, text: impl Into<String>, span: Span, why: impl Into<String>) {
        self.left_out.push(LeftOut {
            text: text.into(),
            why: why.into(),
            span,
        });
    }

    pub fn could_not_read(&mut self, name: String, error: ObserveError, span: Span) {
        let unread = Unread {
            name: name.clone(),
            error,
            span,
        };
        self.unread.entry(name).or_insert(unread);
    }

    /// `note` is about text in this document that its agent never reads.
    pub fn note_not_loaded(&mut self, name: String, span: Span, note: Finding) {
        let first = || NotLoaded {
            name: name.clone(),
            span,
            notes: Vec::new(),
        };
        let notes = &mut self
            .not_loaded
            .entry(name.clone())
            .or_insert_with(first)
            .notes;
        let note = note.at(span);
        // Two agents may come to one document.
        if !notes.contains(&note) {
            notes.push(note);
        }
    }

    pub fn could_not_list(&mut self, folder: &Unlisted, project: &Project, span: Span) {
        self.could_not_read(project.name(&folder.folder), project.explain(folder), span);
    }

    /// The files that a glob at `span` matches. `None` if there are none, and there can be none.
    pub fn files_matching(
        &mut self,
        glob: &FileGlob,
        project: &Project,
        span: Span,
    ) -> Option<Vec<PathBuf>> {
        let matches = project.workspace.project_matches(glob);
        for folder in &matches.unlisted {
            self.could_not_list(folder, project, span);
        }
        let may_match = !matches.files.is_empty() || !matches.unlisted.is_empty();
        may_match.then_some(matches.files)
    }

    /// The table in a node. Any other value is a problem, and counts as an empty table.
    pub fn expect_table(&mut self, node: Node, name: &str) -> Table {
        if let Value::Table(table) = node.value {
            return *table;
        }
        let message = format!("`{name}` must be a table, not {}", node.describe());
        self.invalid(
            node.span,
            message,
            format!("write it as [{name}], with its entries below"),
        );
        Table::new()
    }

    /// Takes a top-level table out of a manifest.
    pub fn take_section(&mut self, manifest: &mut Table, name: &str) -> Table {
        match manifest.shift_remove(name) {
            Some(node) => self.expect_table(node, name),
            None => Table::new(),
        }
    }
}
