//! The paths and patterns in each program's configuration.

use truth_model::source_map::SourceFile;
use truth_model::span::Span;

use super::{Found, lines};
use crate::document::{Node, Syntax, SyntaxError, parse_json_with_comments};
use crate::markdown::{Mentioned, PatternRules};
use crate::paths;

/// `None` for one such as `*.jpg`, which only guards against a kind of file.
fn configured(pattern: &str, rules: PatternRules, must_match: bool) -> Option<Mentioned> {
    let pattern = pattern.trim_start_matches('!');
    let has_name = pattern
        .split('/')
        .any(|name| name.contains(char::is_alphanumeric) && !name.contains(['*', '{']));
    (has_name && !pattern.contains('$')).then(|| Mentioned::Configured {
        pattern: pattern.to_owned(),
        rules,
        must_match,
    })
}

/// `as_pattern` turns the text that is written into one from the root.
fn add(
    found: &mut Found,
    node: &Node,
    source: &SourceFile,
    as_pattern: impl Fn(&str) -> Option<Mentioned>,
) {
    let within = source.range(Span::new(node.value_start, node.span.end));
    // One that an alias brings is judged where it is written.
    if let Some(text) = node.as_str()
        && let Some(start) = source.text[within.clone()].find(text)
    {
        let range = within.start + start..within.start + start + text.len();
        if found
            .last()
            .is_none_or(|(last, _)| last.start < range.start)
            || found.iter().all(|(known, _)| *known != range)
        {
            found.extend(as_pattern(text).map(|what| (range, what)));
        }
    }
}

pub fn code_owners(_: &str, source: &SourceFile) -> Result<Found, SyntaxError> {
    // GitLab has sections in brackets.
    let rules = lines(&source.text).filter(|(_, line)| !line.starts_with(['[', '^', '!']));
    let rule = |(start, line): (usize, &str)| {
        let is_end = |(offset, _): &(usize, &str)| !line[..*offset].ends_with('\\');
        let end = line
            .match_indices([' ', '\t'])
            .find(is_end)
            .map_or(line.len(), |(offset, _)| offset);
        let pattern = line[..end].replace("\\ ", " ");
        Some((
            start..start + end,
            configured(
                &pattern,
                PatternRules::CodeOwners,
                pattern.trim_end_matches('/').contains('/'),
            )?,
        ))
    };
    Ok(rules.filter_map(rule).collect())
}

pub fn workflow(_: &str, source: &SourceFile) -> Result<Found, SyntaxError> {
    let root = Syntax::Yaml.parse(&source.text, source.base)?;
    let mut found = Vec::new();
    for (_, event) in root.entries_of("on") {
        for key in ["paths", "paths-ignore"] {
            for node in event.items_of(key) {
                let must_match = |text: &str| {
                    key == "paths"
                        && !text.starts_with('!')
                        && text.trim_start_matches("**/").contains('/')
                };
                add(&mut found, node, source, |text| {
                    configured(text, PatternRules::WorkflowFilter, must_match(text))
                });
            }
        }
    }
    let jobs = Vec::from_iter(root.entries_of("jobs").map(|(_, job)| job));
    for holder in jobs.iter().copied().chain([&root]) {
        let steps = holder.items_of("steps");
        // With another checkout in it, the job's folder is not the project's.
        let is_elsewhere = |step: &Node| {
            step.get("uses")
                .and_then(Node::as_str)
                .is_some_and(|action| action.contains("checkout"))
                && step.get("with").is_some_and(|with| {
                    ["path", "repository", "ref"]
                        .iter()
                        .any(|key| with.get(key).is_some())
                })
        };
        if steps.clone().any(is_elsewhere) {
            continue;
        }
        for part in steps.chain([holder]).chain(
            holder
                .get("defaults")
                .and_then(|defaults| defaults.get("run")),
        ) {
            // An earlier step may make a folder.
            if let Some(folder) = part.get("working-directory") {
                add(&mut found, folder, source, |text| {
                    configured(&paths::join("", text)?, PatternRules::Path, false)
                });
            }
            if let Some(action) = part.get("uses") {
                add(&mut found, action, source, |text| {
                    configured(text.strip_prefix("./")?, PatternRules::Path, true)
                });
            }
        }
    }
    Ok(found)
}

pub fn dependabot(_: &str, source: &SourceFile) -> Result<Found, SyntaxError> {
    let root = Syntax::Yaml.parse(&source.text, source.base)?;
    let mut found = Vec::new();
    for update in root
        .items_of("updates")
        .filter(|update| update.get("target-branch").is_none())
    {
        for folder in update
            .get("directory")
            .into_iter()
            .chain(update.items_of("directories"))
        {
            add(&mut found, folder, source, |text| {
                configured(
                    text.trim_start_matches("./").trim_matches('/'),
                    PatternRules::Path,
                    true,
                )
            });
        }
    }
    Ok(found)
}

pub fn labeler(_: &str, source: &SourceFile) -> Result<Found, SyntaxError> {
    fn add_all(found: &mut Found, node: &Node, source: &SourceFile) {
        add(found, node, source, |text| {
            configured(
                text,
                PatternRules::FileGlob,
                !text.starts_with('!') && text.trim_start_matches("**/").contains('/'),
            )
        });
        let of_files = node.entries().filter(|(key, _)| {
            ["any", "all", "changed-files"]
                .iter()
                .any(|start| key.starts_with(start))
        });
        node.items()
            .iter()
            .chain(of_files.map(|(_, inner)| inner))
            .for_each(|inner| add_all(found, inner, source));
    }
    let mut found = Vec::new();
    // Other labelers have a file of this name, with regular expressions for titles.
    for (_, label) in Syntax::Yaml
        .parse(&source.text, source.base)?
        .entries()
        .filter(|_| source.text.contains('*'))
    {
        add_all(&mut found, label, source);
    }
    found.retain(|(range, _)| !source.text[range.clone()].starts_with(['/', '^', '(']));
    Ok(found)
}

pub fn marketplace(file: &str, source: &SourceFile) -> Result<Found, SyntaxError> {
    let root = parse_json_with_comments(&source.text, source.base)?;
    let top = paths::parent(paths::parent(file));
    let mut found = Vec::new();
    for plugin in root
        .items_of("plugins")
        .filter_map(|plugin| plugin.get("source"))
    {
        add(&mut found, plugin, source, |text| {
            configured(
                &paths::join(top, text.strip_prefix("./")?)?,
                PatternRules::Path,
                true,
            )
        });
    }
    Ok(found)
}
