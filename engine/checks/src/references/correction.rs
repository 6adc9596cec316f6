//! From what became of a reference to the text that `truth fix` writes in its line, if any.

use std::ops::Range;

use truth_model::finding::Finding;
use truth_model::span::Span;
use truth_syntax::markdown::{Mentioned, Part};
use truth_syntax::paths;

use super::citation::Citation;
use super::edit::{self, Edit};

/// One line's citations of one thing, each with its edits.
pub fn add_to(mut finding: Finding, in_line: &[(&Citation, &[Edit])]) -> Finding {
    let mut corrections = Vec::new();
    for (citation, edits) in in_line {
        corrections.extend(
            corrected(citation, edits)
                .into_iter()
                .map(|(range, text)| (*citation, range, text)),
        );
    }
    let Some((first, ..)) = corrections.first() else {
        return finding;
    };
    if first.is_generated {
        return finding.detail("this text is generated, so correct its source");
    }
    let mut rest = first.line.to_string();
    for (_, range, _) in &corrections {
        let range = range.start.min(rest.len())..range.end.min(rest.len());
        rest.replace_range(range.clone(), &" ".repeat(range.len()));
    }
    let new_names = in_line
        .iter()
        .flat_map(|(_, edits)| *edits)
        .filter_map(Edit::new_name);
    if new_names.into_iter().any(|name| has_name(&rest, name)) {
        return finding.detail("the line has the new name too, so it may be about the change");
    }
    for (citation, range, text) in corrections {
        let line_start = citation.mention.span.start - citation.range.start;
        let span = Span::new(range.start, range.end).shifted(line_start);
        finding = finding.replace_within(span, &citation.line[range], text);
    }
    finding
}

/// Other than as the end of a longer name, or as the start of a longer name or path.
fn has_name(line: &str, name: &str) -> bool {
    let is_in_name = |char: char| char.is_alphanumeric() || "_-".contains(char);
    line.match_indices(name).any(|(start, _)| {
        let after = &line[start + name.len()..];
        !line[..start].ends_with(is_in_name)
            && !after.trim_start_matches(['.', '/']).starts_with(is_in_name)
    })
}

/// The parts of the line that change: the reference, and a link's label if it repeats the target.
fn corrected(citation: &Citation, edits: &[Edit]) -> Vec<(Range<usize>, String)> {
    let Citation {
        line,
        range,
        mention,
        ..
    } = citation;
    // Markup may stand between a version's subject and its number, and is no part of the edit.
    let range = &match &mention.what {
        Mentioned::Version { number, .. }
            if line[range.clone()] != mention.text && line[..range.end].ends_with(number) =>
        {
            range.end - number.len()..range.end
        }
        _ => range.clone(),
    };
    let Some(mut text) = edit::apply(edits, &line[range.clone()]) else {
        return Vec::new();
    };
    if edits.iter().any(Edit::needs_quotes) {
        let is_code_span = line[..range.start].ends_with('`') && line[range.end..].starts_with('`');
        if !is_code_span || text.contains(['`', '\n', '\r']) {
            return Vec::new();
        }
        let is_table_row = line.trim_start().starts_with('|') || line.contains(" | ");
        if is_table_row {
            text = text.replace('|', r"\|");
        }
    }
    let label = label_of(citation).and_then(|label| {
        let new = corrected_label(&line[label.clone()], citation, edits)?;
        Some((label, new))
    });
    std::iter::once((range.clone(), text))
        .chain(label)
        .collect()
}

fn label_of(Citation { line, range, .. }: &Citation) -> Option<Range<usize>> {
    let before = line[..range.start]
        .trim_end_matches('<')
        .strip_suffix("](")?;
    let label = &before[before.rfind('[')? + 1..];
    let end = before.len() - (label.len() - label.trim_end_matches('`').len());
    Some(end - label.trim_matches('`').len()..end)
}

fn corrected_label(label: &str, citation: &Citation, edits: &[Edit]) -> Option<String> {
    let Mentioned::Path { path, part, .. } = &citation.mention.what else {
        return None;
    };
    let (name, numbers) = label.split_at(label.find([':', '#']).unwrap_or(label.len()));
    let name = name.trim_start_matches("./");
    if !paths::has_file_extension(name) || !paths::has_tail(path, name) {
        return None;
    }
    let in_label = |edit: &Edit| match (edit, part.as_deref()) {
        (Edit::Lines(_), Some(Part::Lines(lines))) => {
            let mut given = numbers
                .split(|char: char| !char.is_ascii_digit())
                .filter(|number| !number.is_empty());
            (given.next()?.parse() == Ok(*lines.start())).then(|| edit.clone())
        }
        (Edit::Target { new, .. }, _) => {
            let new = match name.contains('/') {
                // The label may start from a folder of its own.
                true => new.strip_prefix(&path[..path.len() - name.len()])?,
                false => paths::file_name(new),
            };
            Some(Edit::Path {
                old: name.to_owned(),
                new: new.to_owned(),
            })
            .filter(|edit| !edit.needs_quotes())
        }
        _ => None,
    };
    edit::apply(&Vec::from_iter(edits.iter().filter_map(in_label)), label)
}
