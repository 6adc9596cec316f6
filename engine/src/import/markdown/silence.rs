//! The comments with which a document takes references out of the check.

use std::ops::Range;

use crate::source::{SourceFile, Span};
use crate::wildcard;

/// What `<!-- truth: ignore -->`, `<!-- truth: ignore NAME -->` and `<!-- truth: off -->` cover.
pub struct Silence {
    lines: Vec<Range<usize>>,
    names: Vec<String>,
}

impl Silence {
    pub fn new(directives: &[(String, Range<usize>)], source: &SourceFile) -> Self {
        let mut silence = Self {
            lines: Vec::new(),
            names: Vec::new(),
        };
        for (directive, range) in directives {
            let line = source
                .locate(Span::new(range.start, range.end).shifted(source.base))
                .line;
            let text_of = |line| source.line(line).map(|range| source.text[range].trim());
            match directive.split_once(' ').unwrap_or((directive, "")) {
                ("off", _) => silence.lines.push(line..usize::MAX),
                ("on", _) => silence
                    .lines
                    .iter_mut()
                    .filter(|it| it.end == usize::MAX)
                    .for_each(|it| it.end = line),
                ("ignore", "")
                    if text_of(line)
                        .is_some_and(|it| it.starts_with("<!--") && it.ends_with("-->")) =>
                {
                    let next = (line + 1..)
                        .find(|line| text_of(*line) != Some(""))
                        .unwrap_or(line);
                    let is_fence =
                        |line: usize| text_of(line).is_none_or(|it| it.starts_with("```"));
                    let last = if is_fence(next) {
                        (next + 1..).find(|line| is_fence(*line)).unwrap_or(next)
                    } else {
                        next
                    };
                    silence.lines.push(line..last + 1);
                }
                ("ignore", "") => silence.lines.push(line..line + 1),
                ("ignore", name) => silence.names.push(name.trim_matches(['`', ' ']).to_owned()),
                _ => {}
            }
        }
        silence
    }

    pub fn covers(&self, text: &str, line: usize) -> bool {
        self.lines.iter().any(|lines| lines.contains(&line))
            || self.names.iter().any(|name| wildcard::matches(name, text))
    }
}
