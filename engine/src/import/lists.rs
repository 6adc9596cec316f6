//! The formats that are plain lists: routes, variables, processes, and `.env.example`.

use std::path::Path;

use super::Imported;
use super::reader::Reader;
use crate::check::route::{Operation, template};
use crate::document::dotenv::Dotenv;
use crate::document::{Node, Value};
use crate::finding::Finding;
use crate::manifest::{Draft, Hint};
use crate::source::{Location, Quote, Span};

pub const VARIABLE_LISTS: [&str; 3] = ["env", "variables", "envVars"];

/// The items of the list, bare or under one of these keys, each with the text of its one required key.
fn items<'a>(
    path: &Path,
    root: &'a Node,
    under: &[&str],
    key: &str,
    reader: &Reader,
) -> Result<Vec<(&'a Node, &'a str, Span)>, Box<Finding>> {
    let list = under.iter().find_map(|name| root.get(name)).unwrap_or(root);
    let no_list = || {
        reader.invalid(
            path,
            Span::NOWHERE,
            &format!("it has no list under `{}`", under[0]),
        )
    };
    let item = |item: &'a Node| {
        let named = item
            .get(key)
            .and_then(|node| Some((item, node.as_str()?.trim(), node.span)));
        named.ok_or_else(|| {
            Box::new(reader.invalid(path, item.span, &format!("this entry has no `{key}`")))
        })
    };
    list.as_list()
        .ok_or_else(no_list)?
        .iter()
        .map(item)
        .collect()
}

pub fn route_map(path: &Path, root: &Node, reader: &Reader) -> Imported {
    let mut drafts = Vec::new();
    for (route, route_path, span) in items(path, root, &["routes"], "path", reader)? {
        let written = route
            .get("method")
            .or(route.get("methods"))
            .filter(|node| !node.is_null());
        let methods = written.map_or(vec!["GET"], |node| {
            node.one_or_many()
                .iter()
                .map(|it| it.as_str().unwrap_or("?"))
                .collect()
        });
        let parameter = |node: &Node| {
            Some((
                node.get("name")?.scalar()?,
                template::values_of_type(node.get("type")?.as_str()?, ""),
            ))
        };
        let likely = route.items_of("parameters").filter_map(parameter).collect();
        let hint = Hint::Operation(Operation {
            likely,
            promises_json: false,
        });
        for method in methods.into_iter().map(str::to_uppercase) {
            let method = if ["ALL", "ANY", "*"].contains(&&*method) {
                "GET"
            } else {
                &method
            };
            drafts.push(Draft {
                hint: hint.clone(),
                ..Draft::new("route", format!("{method} {route_path}"), span)
            });
        }
    }
    Ok(drafts)
}

pub fn env_list(path: &Path, root: &Node, reader: &Reader) -> Imported {
    let draft = |(variable, name, span): (&Node, &str, Span)| {
        let has_default = variable.get("hasDefault").and_then(Node::as_bool) == Some(true);
        let required = variable
            .get("required")
            .filter(|it| !it.is_null())
            .map_or(Value::Bool(true), |it| it.value.clone());
        Draft::new("env", name, span).with(
            "required",
            if has_default {
                Value::Bool(false)
            } else {
                required
            },
            span,
        )
    };
    Ok(items(path, root, &VARIABLE_LISTS, "name", reader)?
        .into_iter()
        .map(draft)
        .collect())
}

pub fn expectations(path: &Path, root: &Node, reader: &Reader) -> Imported {
    let mut drafts: Vec<Draft> = Vec::new();
    let mut names = std::collections::HashMap::new();
    for (process, name, span) in items(path, root, &["processes"], "name", reader)? {
        let mut draft = Draft::new("process", name, span);
        // One name may be listed twice, as for two ports.
        let times = *names
            .entry(name)
            .and_modify(|times| *times += 1)
            .or_insert(1);
        draft.key.extend((times > 1).then(|| format!("#{times}")));
        for (key, written) in [("startup", "expected_startup"), ("port", "expected_port")] {
            draft.keys.extend(
                process
                    .get(written)
                    .filter(|node| !node.is_null())
                    .map(|node| (key.to_owned(), node.clone())),
            );
        }
        drafts.push(draft);
    }
    Ok(drafts)
}

pub fn dotenv(path: &Path, reader: &mut Reader) -> Imported {
    let name = reader.project.name(path);
    let refuse = |line, why| {
        Box::new(Finding {
            location: Some(Location::line_of(&name, line)),
            ..reader.invalid(path, Span::NOWHERE, why)
        })
    };
    let dotenv =
        Dotenv::parse(&reader.text(path)?).map_err(|error| refuse(error.line, error.message))?;
    if let Some(line) = dotenv
        .stray_lines
        .first()
        .filter(|_| dotenv.assignments.is_empty())
    {
        return Err(refuse(*line, "it has no `NAME=value` line"));
    }
    let source = reader
        .sources
        .add(name, dotenv.names_only(), Quote::LineOnly);
    let mut drafts: indexmap::IndexMap<&str, Draft> = indexmap::IndexMap::new();
    for assignment in &dotenv.assignments {
        // A commented alternative does not make a variable optional.
        if assignment.commented && drafts.contains_key(assignment.name.as_str()) {
            continue;
        }
        let start = source.base
            + source.line(assignment.line).map_or(0, |line| line.start)
            + assignment.indent;
        let span = Span::new(start, start + assignment.name.len());
        let required = !assignment.commented && !assignment.value.expose().trim().is_empty();
        drafts.insert(
            &assignment.name,
            Draft::new("env", &assignment.name, span).with("required", Value::Bool(required), span),
        );
    }
    Ok(drafts.into_values().collect())
}
