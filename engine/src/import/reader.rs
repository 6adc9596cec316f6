//! Opening the files of an import, so that each can be pointed at.

use std::path::Path;

use crate::code::Code;
use crate::document::{self, Node, Repeated, Syntax, Tags};
use crate::file;
use crate::finding::Finding;
use crate::manifest::Project;
use crate::report::LeftOut;
use crate::source::{Quote, SourceMap, Span};

pub struct Reader<'a> {
    pub project: &'a Project,
    pub sources: &'a mut SourceMap,
    pub left_out: &'a mut Vec<LeftOut>,
    /// The manifest's import line.
    pub named_at: Span,
}

impl Reader<'_> {
    /// A problem at a place in the document, or else at the line that imports it.
    pub fn invalid(&self, path: &Path, span: Span, why: &str) -> Finding {
        let message = format!("cannot import `{}`: {why}", self.project.name(path));
        Finding::new(Code::ImportInvalid, message).at(if span == Span::NOWHERE {
            self.named_at
        } else {
            span
        })
    }

    pub fn leave_out(&mut self, text: &str, span: Span, why: impl Into<String>) {
        self.left_out.push(LeftOut {
            text: text.to_owned(),
            why: why.into(),
            span,
        });
    }

    pub fn text(&self, path: &Path) -> Result<String, Box<Finding>> {
        let text = file::read_text(path, file::DOCUMENT_LIMIT).map_err(|error| {
            let help = file::is_absent(&error)
                .then(|| "generate it first, or correct the path".to_owned());
            Box::new(
                self.invalid(path, Span::NOWHERE, &file::cause(&error))
                    .help_if_any(help),
            )
        })?;
        // Where lines end in CR alone, a code block would go unread and every finding would be on line 1.
        Ok(if text.contains('\n') {
            text
        } else {
            text.replace('\r', "\n")
        })
    }

    pub fn tree(&mut self, path: &Path) -> Result<Node, Box<Finding>> {
        self.tagged_tree(path).map(|(root, _)| root)
    }

    /// A JSON or YAML file, whichever it is.
    pub fn tagged_tree(&mut self, path: &Path) -> Result<(Node, Tags), Box<Finding>> {
        let text = self.text(path)?;
        let source = self
            .sources
            .add(self.project.name(path), text, Quote::LineOnly);
        let (text, base) = (&source.text, source.base);
        let yaml = || {
            document::parse_yaml_with_tags(text, base, Repeated::Merges)
                .map_err(|it| (Syntax::Yaml, it))
        };
        let json = || {
            let root = document::parse_json(text, base, Repeated::Merges)
                .map_err(|it| (Syntax::Json, it))?;
            Ok((root, Tags::new()))
        };
        let parsed = match text.trim_start().starts_with(['{', '[']) {
            _ if path
                .extension()
                .is_some_and(|extension| extension.eq_ignore_ascii_case("json")) =>
            {
                json()
            }
            true => json().or_else(|_| yaml()),
            false => yaml(),
        };
        parsed.map_err(|(syntax, error)| {
            Box::new(self.invalid(
                path,
                error.span,
                &format!("it is not valid {}: {}", syntax.name(), error.message),
            ))
        })
    }
}
