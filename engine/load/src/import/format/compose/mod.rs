//! Compose files: a process claim for each service that `docker compose up` leaves running.

mod ports;
mod stack;
mod variables;

use std::collections::HashSet;
use std::path::Path;

use truth_checks::claim::Draft;
use truth_checks::process::ComposeService;
use truth_model::attachment::Attachment;
use truth_model::span::Span;
use truth_syntax::document::{Node, Value};

use self::stack::{Service, Stack};
use self::variables::{Filled, Invalid, Variables};
use super::definition::{Definition, Document, Drafts};
use super::reader::Reader;

pub const DEFINITION: Definition = Definition {
    title: "Compose",
    matches_name: |name_parts| {
        matches!(
            name_parts,
            [
                "compose" | "docker-compose" | "podman-compose",
                ..,
                "yaml" | "yml"
            ]
        )
    },
    matches_content: |root| root.get("services").is_some(),
    read,
};

fn read(document: Document, reader: &mut Reader) -> Drafts {
    let path = document.path;
    let variables = Variables::beside(path, reader)?;
    let stack = Stack::read(path, &variables, reader)?;
    if stack.services.is_empty() {
        return Err(reader.problem(path, Span::NOWHERE, "it has no `services`"));
    }
    let folder = path.parent().unwrap_or(path);
    drafts(&stack, folder, &variables, reader).map_err(|invalid| invalid.in_file(path, reader))
}

fn drafts(
    stack: &Stack,
    folder: &Path,
    variables: &Variables,
    reader: &mut Reader,
) -> Result<Vec<Draft>, Invalid> {
    let project = project_name(stack, folder, variables)?.into_value();
    let jobs: HashSet<&String> = stack
        .services
        .values()
        .flat_map(|service| &service.awaited_jobs)
        .collect();
    let hint = Attachment::new(ComposeService {
        folder: folder.to_owned(),
    });

    let mut drafts = Vec::new();
    for (name, service) in &stack.services {
        let span = service.span;
        let replicas = service
            .replicas
            .as_ref()
            .map(|node| variables.fill_node(node))
            .transpose()?;
        if let Some(why) = why_not_running(service, jobs.contains(name), replicas.as_ref()) {
            reader.notes.leave_out(name, span, why);
            continue;
        }
        let mut draft = Draft::new("process", name, span)
            .with_hint(hint.clone())
            .with_key("startup", Value::Text("docker".to_owned()), span)
            .with_key("project", project.clone(), span);
        let ports = ports::published(&service.ports, variables)?;
        if !ports.is_empty() {
            draft = draft.with_key("port", Value::List(ports), span);
        }
        if let Some(replicas) = replicas {
            draft.keys.insert("count".to_owned(), replicas);
        }
        drafts.push(draft);
    }
    Ok(drafts)
}

fn why_not_running(
    service: &Service,
    is_job: bool,
    replicas: Option<&Node>,
) -> Option<&'static str> {
    let has_no_replicas =
        replicas.is_some_and(|node| node.read::<u32>().is_ok_and(|count| count == 0));
    if !service.profiles.is_empty() {
        Some("it is behind a profile")
    } else if is_job {
        Some("another service waits for it to complete")
    } else if has_no_replicas {
        Some("it has no replicas")
    } else if service.has_provider {
        Some("it is not a container")
    } else {
        None
    }
}

/// Compose takes the name from a variable, else from the file, else from the folder.
fn project_name(stack: &Stack, folder: &Path, variables: &Variables) -> Result<Filled, Invalid> {
    let from_variable = variables
        .get("COMPOSE_PROJECT_NAME")
        .filter(|name| !name.expose().is_empty());
    let name = if let Some(name) = from_variable {
        Filled {
            text: name.expose().to_owned(),
            hidden_as: Some("${COMPOSE_PROJECT_NAME}".to_owned()),
        }
    } else if let Some(written) = &stack.name {
        variables.fill(written)?
    } else {
        let folder_name = folder.file_name().unwrap_or_default();
        Filled {
            text: folder_name.to_string_lossy().into_owned(),
            hidden_as: None,
        }
    };
    let is_dropped = |char: char| !char.is_ascii_alphanumeric() && !"_-".contains(char);
    let normal = name.text.to_lowercase().replace(is_dropped, "");
    Ok(Filled {
        text: normal.trim_start_matches(['_', '-']).to_owned(),
        ..name
    })
}
