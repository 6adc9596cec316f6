//! A finding as a miette diagnostic.

use std::fmt;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};
use truth_engine::code::Severity;
use truth_engine::finding::Finding;
use truth_engine::secret::mask_credentials;
use truth_engine::source::{Quote, SourceMap, Span};

use super::plain;

/// How much of a long line is shown before the place, and in all.
const LEAD: usize = 80;
const WIDTH: usize = 200;

/// The lines that a diagnostic quotes, cut out and cleaned. Given a whole file, miette would scan it each time.
#[derive(Debug)]
struct Snippet {
    name: String,
    text: String,
    first_line: usize,
    mark: SourceSpan,
    /// Of the mark, from 0.
    line: usize,
    column: usize,
}

impl Snippet {
    fn new(span: Span, sources: &SourceMap) -> Option<Self> {
        let file = sources.file(span)?;
        let (place, range) = (file.locate(span), file.range(span));
        let line = file.line(place.line)?;
        let start = range.start.min(line.end);
        let from = file
            .text
            .ceil_char_boundary(start.saturating_sub(LEAD).max(line.start));
        let to = file.text.floor_char_boundary((from + WIDTH).min(line.end));
        // A credential is known by what stands around it, so more is masked than is shown.
        let around = file
            .text
            .ceil_char_boundary(from.saturating_sub(4096).max(line.start))
            ..file.text.floor_char_boundary((to + 4096).min(line.end));
        let masked = mask_credentials(&file.text[around.clone()]);
        let show = |from: usize, to: usize| {
            quoted(
                masked
                    .get(from - around.start..to - around.start)
                    .unwrap_or_default(),
            )
        };
        let before = file
            .line(place.line - 1)
            .filter(|it| file.quote == Quote::WithContext && (1..WIDTH).contains(&it.len()));
        let mut text = before.clone().map_or(String::new(), |before| {
            quoted(&mask_credentials(&file.text[before])) + "\n"
        });
        text.push_str(if from > line.start { "…" } else { "" });
        let end = range.end.clamp(start, to);
        let mark = SourceSpan::from((text.len() + show(from, start).len(), show(start, end).len()));
        text.push_str(&show(from, to));
        text.push_str(if to < line.end { "…\n" } else { "\n" });
        let line = place.line - 1;
        Some(Self {
            name: plain(&file.name),
            text,
            first_line: line - usize::from(before.is_some()),
            mark,
            line,
            column: place.column - 1,
        })
    }
}

/// Source text in which every character keeps one place.
fn quoted(text: &str) -> String {
    let visible = |char| {
        if char != '\t' && super::is_active(char) {
            '\u{fffd}'
        } else {
            char
        }
    };
    text.chars()
        .map(visible)
        .collect::<String>()
        .replace("##[", "#_[")
        .replace("##vso[", "#_vso[")
}

impl SourceCode for Snippet {
    /// miette asks with context for the text, and without for the place in the heading.
    fn read_span<'a>(
        &'a self,
        _: &SourceSpan,
        before: usize,
        _: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let (line, column) = if before == 0 {
            (self.line, self.column)
        } else {
            (self.first_line, 0)
        };
        let whole = SourceSpan::from((0, self.text.len()));
        Ok(Box::new(MietteSpanContents::new_named(
            self.name.clone(),
            self.text.as_bytes(),
            whole,
            line,
            column,
            2,
        )))
    }
}

#[derive(Debug)]
struct Shown<'a> {
    finding: &'a Finding,
    message: String,
    snippet: Option<Snippet>,
}

impl fmt::Display for Shown<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Shown<'_> {}

impl Diagnostic for Shown<'_> {
    fn code(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(self.finding.code.name()))
    }

    fn severity(&self) -> Option<miette::Severity> {
        Some(match self.finding.severity {
            Severity::Critical => miette::Severity::Error,
            Severity::Warning => miette::Severity::Warning,
            Severity::Note => miette::Severity::Advice,
        })
    }

    fn help(&self) -> Option<Box<dyn fmt::Display + '_>> {
        Some(Box::new(plain(self.finding.help.as_ref()?)))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        Some(self.snippet.as_ref()?)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let label = Some(plain(&self.finding.label)).filter(|label| !label.is_empty());
        Some(Box::new(
            [LabeledSpan::new_primary_with_span(
                label,
                self.snippet.as_ref()?.mark,
            )]
            .into_iter(),
        ))
    }
}

pub fn render(finding: &Finding, sources: &SourceMap, color: bool, out: &mut String) {
    // A file that a rule names is not quoted, as it may be the very secret that the rule found.
    let elsewhere = finding
        .location
        .as_ref()
        .filter(|place| sources.locate(finding.span).as_ref() != Some(place));
    let place = elsewhere
        .map(|place| format!("{}:{}: ", place.file, place.line))
        .unwrap_or_default();
    let shown = Shown {
        finding,
        message: plain(&format!("{place}{}", finding.message)),
        snippet: Snippet::new(finding.span, sources),
    };
    let theme = if color {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    // No wrapping: a command in the help must stay one line, and no quoted text may start a line.
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .with_links(false);
    if handler.render_report(out, &shown).is_err() {
        out.push_str(&format!("{}\n", shown.message));
    }
}
