//! Markdown: the paths, symbols, flags and commands that it cites. Whether each is a claim is for the judge to say,
//! as that takes the tree and its history.

mod commands;
mod drawing;
mod shape;
mod silence;
mod stance;
mod walk;

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;

pub(crate) use self::shape::has_file_extension;
use self::silence::Silence;
use self::walk::{Mention, Walk};
use super::reader::Reader;
use crate::check::memory::{Citation, Cited};
use crate::document::{Node, Value};
use crate::manifest::{Draft, Hint};
use crate::source::{Quote, Span};

pub fn read(path: &Path, text: String, reader: &mut Reader) -> Vec<Draft> {
    let source = reader
        .sources
        .add(reader.project.name(path), text, Quote::LineOnly);
    let walk = Walk::over(&source.text);
    let silence = Silence::new(&walk.directives, source);
    let mut cited: IndexMap<String, (String, Vec<Citation>)> = IndexMap::new();
    let mut silenced = Vec::new();
    for Mention {
        text,
        what,
        range,
        stance,
    } in walk.mentions
    {
        let span = Span::new(range.start, range.end).shifted(source.base);
        let line = source.locate(span).line;
        if silence.covers(&text, line) {
            silenced.push((text, span));
            continue;
        }
        let key = what.key().unwrap_or(&text).to_owned();
        cited
            .entry(key)
            .or_insert((text, Vec::new()))
            .1
            .push(Citation {
                what,
                stance,
                span,
                line,
            });
    }
    silenced
        .iter()
        .for_each(|(text, span)| reader.leave_out(text, *span, "a comment silences it"));

    let folder = path
        .parent()
        .filter(|folder| folder.starts_with(&reader.project.folder))
        .unwrap_or(&reader.project.folder);
    let prefix = reader.project.id_prefix(folder);
    let document: Arc<Path> = path.into();
    let draft = |(key, (text, citations)): (String, (String, Vec<Citation>))| {
        let (span, kind) = (citations[0].span, citations[0].what.kind().name());
        let hint = Hint::Cited(Arc::new(Cited {
            document: document.clone(),
            citations,
        }));
        let draft = Draft {
            prefix: prefix.clone(),
            subject: Node::text(text, span),
            hint,
            ..Draft::new("memory", key, span)
        };
        draft.with("kind", Value::Text(kind.to_owned()), span)
    };
    cited.into_iter().map(draft).collect()
}
