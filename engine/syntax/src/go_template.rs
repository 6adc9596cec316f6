//! Finds the lines of a text that a Go template decides. The template is never run.

use std::ops::Range;

/// These open a part that `end` closes.
const OPENERS: [&str; 5] = ["if", "range", "with", "define", "block"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Templating {
    None,
    /// It has only actions that print nothing, such as `{{ if … }}`.
    Control,
    /// It is inside a condition or a loop, or has an action beside its own text.
    Varying,
    /// It starts with an action that may print anything.
    Printed,
}

/// Each line's place in the text, with its line break.
pub fn lines(text: &str) -> Vec<(Range<usize>, Templating)> {
    let mut lines = Vec::new();
    let mut depth = 0_usize;
    let mut start = 0;
    while start < text.len() {
        let (end, actions) = line_with_actions(text, start);
        let line = &text[start..end];
        let was_inside = depth > 0;
        let mut prints = false;
        let mut has_control = false;
        for action in &actions {
            let body = text[action.clone()].trim_matches(['{', '}', '-']).trim();
            let word = body.split([' ', '(']).next().unwrap_or_default();
            let is_assignment =
                word.starts_with('$') && (body.contains(":=") || body.contains(" = "));
            depth = (depth + usize::from(OPENERS.contains(&word)))
                .saturating_sub(usize::from(word == "end"));
            let is_control = OPENERS.contains(&word) || ["else", "end"].contains(&word);
            has_control |= is_control;
            prints |= !is_control && !is_assignment && !word.starts_with("/*");
        }
        let in_actions: usize = actions
            .iter()
            .map(|action| non_blank(&text[action.clone()]))
            .sum();
        let is_only_actions = !actions.is_empty() && in_actions == non_blank(line);
        let templating = if line.trim_start().starts_with('#') || line.trim().is_empty() {
            Templating::None
        } else if is_only_actions {
            if prints {
                Templating::Printed
            } else {
                Templating::Control
            }
        } else if was_inside || has_control || prints {
            Templating::Varying
        } else {
            Templating::None
        };
        lines.push((start..end, templating));
        start = end;
    }
    lines
}

/// Returns where the line ends. It goes on for as long as an action in it does.
fn line_with_actions(text: &str, start: usize) -> (usize, Vec<Range<usize>>) {
    let mut actions = Vec::new();
    let mut position = start;
    loop {
        let end = text[position..]
            .find('\n')
            .map_or(text.len(), |offset| position + offset + 1);
        let Some(opening) = text[position..end]
            .find("{{")
            .map(|offset| position + offset)
        else {
            return (end, actions);
        };
        position = text[opening..]
            .find("}}")
            .map_or(text.len(), |offset| opening + offset + 2);
        actions.push(opening..position);
    }
}

fn non_blank(text: &str) -> usize {
    text.chars().filter(|char| !char.is_whitespace()).count()
}

#[cfg(test)]
mod tests {
    use super::Templating::*;

    #[test]
    fn each_line_knows_what_the_template_does_to_it() {
        let rows = [
            ("a: {b: {c: 1}}", None),
            ("# {{ .Vars.a }}", None),
            ("{{- /* a\nb */}}{{ $a := 1 }}", Control),
            ("{{ range .Vars.a }}", Control),
            ("  b: 1", Varying),
            ("{{ end -}}", Control),
            ("c: {{ .Env.C }}", Varying),
            ("  {{ toYaml .Vars.d }}", Printed),
            ("e: 1", None),
        ];
        let text = rows.map(|(line, _)| line).join("\n");
        let found: Vec<_> = super::lines(&text)
            .into_iter()
            .map(|(_, templating)| templating)
            .collect();
        assert_eq!(found, rows.map(|(_, templating)| templating));
    }
}
