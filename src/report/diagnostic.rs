//! A finding as a miette diagnostic.

use std::fmt;

use miette::{
    Diagnostic, GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};
use truth_model::code::Severity;
use truth_model::finding::Finding;
use truth_model::source_map::{Quote, SourceMap};

use super::plain;
use super::redact::{Redactor, is_table_header};

/// How many bytes of a long line are shown before the marked text.
const LEAD: usize = 80;
/// How many bytes of a long line are shown in all.
const WIDTH: usize = 200;
/// How many bytes on each side of the shown text are searched for credentials.
const MASK_MARGIN: usize = 4096;

/// The lines that a diagnostic quotes, cut out and cleaned. They are cut out because miette would
/// otherwise scan the whole file for each diagnostic.
#[derive(Debug)]
struct Snippet {
    name: String,
    text: String,
    first_line: usize,
    mark: SourceSpan,
    /// The line and column of the mark, counted from 0.
    line: usize,
    column: usize,
}

impl Snippet {
    fn new(finding: &Finding, sources: &SourceMap) -> Option<Self> {
        let span = finding.span;
        let file = sources.file(span)?;
        let place = file.locate(span);
        let range = file.range(span);
        let line = file.line(place.line)?;
        let start = range.start.min(line.end);
        let from = file
            .text
            .ceil_char_boundary(start.saturating_sub(LEAD).max(line.start));
        let to = file.text.floor_char_boundary((from + WIDTH).min(line.end));
        // A credential is recognized by the text around it, so more is masked than is shown.
        let mask_start = from.saturating_sub(MASK_MARGIN).max(line.start);
        let mask_end = (to + MASK_MARGIN).min(line.end);
        let around =
            file.text.ceil_char_boundary(mask_start)..file.text.floor_char_boundary(mask_end);
        // A manifest may hold a rule's script.
        let is_of_rule = finding.code.name().starts_with("rule/");
        let redactor = Redactor {
            quote: if is_of_rule {
                Quote::Script
            } else {
                file.quote
            },
            said: &all_words_of(finding),
            mark: start - around.start..range.end.max(start) - around.start,
        };
        let masked = redactor.redact(&file.text[around.clone()]);
        let show = |from: usize, to: usize| {
            let in_masked = from - around.start..to - around.start;
            quoted(masked.get(in_masked).unwrap_or_default())
        };
        let previous_line = file
            .line(place.line - 1)
            .map(|previous| &file.text[previous]);
        let header = previous_line.filter(|previous| {
            file.quote == Quote::Data && previous.len() < WIDTH && is_table_header(previous)
        });
        let mut text = header.map_or(String::new(), |header| {
            let as_data = Redactor {
                quote: Quote::Data,
                ..redactor
            };
            quoted(as_data.redact(header).trim_end()) + "\n"
        });
        text.push_str(if from > line.start { "…" } else { "" });
        let end = range.end.clamp(start, to);
        let mark_offset = text.len() + show(from, start).len();
        let mark_length = show(start, end).len();
        let mark = SourceSpan::from((mark_offset, mark_length));
        text.push_str(&show(from, to));
        text.push_str(if to < line.end { "…\n" } else { "\n" });
        let line = place.line - 1;
        Some(Self {
            name: plain(&file.name),
            text,
            first_line: line - usize::from(header.is_some()),
            mark,
            line,
            column: place.column - 1,
        })
    }
}

fn all_words_of(finding: &Finding) -> String {
    let help = finding.help.as_deref().unwrap_or_default();
    [&finding.message, &finding.label, help].join("\n")
}

/// Makes source text safe to show. Each character is replaced by exactly one, so columns do not move.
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
    /// miette calls this with context lines to get the text, and with none to get the position that it
    /// prints in the heading.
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
struct FindingDiagnostic<'a> {
    finding: &'a Finding,
    message: String,
    snippet: Option<Snippet>,
}

impl fmt::Display for FindingDiagnostic<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for FindingDiagnostic<'_> {}

impl Diagnostic for FindingDiagnostic<'_> {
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
        let mark = self.snippet.as_ref()?.mark;
        let primary = LabeledSpan::new_primary_with_span(label, mark);
        Some(Box::new([primary].into_iter()))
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
    let diagnostic = FindingDiagnostic {
        finding,
        message: plain(&format!("{place}{}", finding.message)),
        snippet: Snippet::new(finding, sources),
    };
    let theme = if color {
        GraphicalTheme::unicode()
    } else {
        GraphicalTheme::unicode_nocolor()
    };
    // Lines are not wrapped, because a command in the help must stay on one line, and quoted text
    // must never start a line.
    let handler = GraphicalReportHandler::new_themed(theme)
        .with_wrap_lines(false)
        .with_links(false);
    if handler.render_report(out, &diagnostic).is_err() {
        out.push_str(&format!("{}\n", diagnostic.message));
    }
}
