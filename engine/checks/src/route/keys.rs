//! What a route claim can say.

use std::sync::Arc;

use indexmap::IndexMap;
use truth_model::span::Span;
use truth_model::words;

use super::expected::Expected;
use super::probe_path::ProbePath;
use super::server::Server;
use super::template::{Template, TemplateError};
use super::{METHODS, SERVERS};
use crate::claim::{About, Declaration, Keys, Setting, SupportEntries, SupportEntry};

pub const ABOUT: About = About {
    table: "What a server serves, each as \"METHOD /path\" with `{id}` or `:id` parameters",
    keys: &[
        ("status", "The reply has this status, or one of these"),
        ("served", "false: the server does not serve it"),
        ("contains", "The first 1 MiB of the body has this text"),
        (
            "max_latency",
            "The reply comes within this time, such as \"300ms\"",
        ),
        ("server", "Which [server], where there are several"),
        (
            "params",
            "Values for the path's parameters, of records that exist",
        ),
        (
            "base_path",
            "What stands before the path, unless the server's URL ends in it",
        ),
        ("send", "true: with --allow-writes, this write is sent"),
    ],
};

const READ_METHODS: [&str; 3] = ["GET", "HEAD", "OPTIONS"];

/// What an API document says of an operation.
#[derive(Clone, Default)]
pub struct Operation {
    /// Values to try for each path parameter.
    pub likely: IndexMap<String, Vec<String>>,
    pub promises_json: bool,
}

pub struct RouteClaim {
    pub name: Setting<String>,
    pub span: Span,
    pub method: &'static str,
    pub server: Arc<Server>,
    /// The part of the base path that the server's URL lacks.
    pub base: String,
    /// The paths to try, the most likely first. There is at least one.
    pub paths: Vec<ProbePath>,
    pub has_parameters: bool,
    /// The parameters that the claim gives no value for.
    pub made_up_parameters: Vec<String>,
    pub promises_json: bool,
    pub expected: Expected,
    /// The place of `served = false`.
    pub unserved_at: Option<Span>,
    pub send: bool,
}

impl RouteClaim {
    pub fn is_write(&self) -> bool {
        !READ_METHODS.contains(&self.method)
    }

    pub fn has_made_up_values(&self) -> bool {
        !self.made_up_parameters.is_empty()
    }

    /// What keeps the claim from ever having a reply of its own to judge.
    fn why_no_reply(&self) -> Option<String> {
        if self.unserved_at.is_some() {
            Some("`served = false`".to_owned())
        } else if self.is_write() && !self.send {
            Some(format!("a {} that lacks `send = true`", self.method))
        } else {
            None
        }
    }
}

pub fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<RouteClaim> {
    let expected = Expected::read(keys);
    let served = keys.take::<bool>("served");
    let send = keys.plain("send").unwrap_or(false);
    let params = keys.table::<String>("params");
    let base_path = keys.shown("base_path").unwrap_or_default();
    let subject = read_subject(keys, declaration);
    let servers = declaration.scope.support_entries(SERVERS.section);
    let server_entry = choose_server(keys, declaration, &servers, subject.is_some())?;
    let (method, template) = subject?;
    let server = server_entry.value.shared::<Server>()?;
    keys.inherit_unset(&server_entry.unset);
    // The `params` of an import or of the defaults are meant for many routes.
    if keys.has_own("params") && !declaration.is_imported() {
        refuse_unknown_params(keys, &params, &template);
    }

    let undocumented = Operation::default();
    let operation = declaration.hint.get::<Operation>().unwrap_or(&undocumented);
    let base_path = format!("/{}", base_path.trim_start_matches('/'));
    let base = server.missing_base(&base_path).to_owned();
    let mut paths = template.fill(&base, &params, &operation.likely);
    if let Some(shown_subject) = declaration.subject.hidden_as() {
        let shown_path = shown_subject.rsplit(' ').next().unwrap_or_default();
        for path in &mut paths {
            path.hide_as(shown_path);
        }
    }
    let has_parameters = template.parameters().next().is_some();
    let made_up_parameters = template
        .parameters()
        .filter(|name| !params.contains_key(*name))
        .map(str::to_owned)
        .collect();
    let mut claim = RouteClaim {
        name: declaration.subject.clone(),
        span: declaration.span,
        method,
        server,
        base,
        paths,
        has_parameters,
        made_up_parameters,
        promises_json: operation.promises_json,
        expected,
        unserved_at: served
            .filter(|served| !served.get())
            .map(|served| served.span),
        send,
    };
    if let Some(reason) = claim.why_no_reply() {
        claim.expected = Expected::default();
        if !declaration.is_imported() {
            keys.refuse(&reason, &["status", "contains", "max_latency"]);
        }
    }
    Some(claim)
}

fn refuse_unknown_params(
    keys: &mut Keys,
    params: &IndexMap<String, Setting<String>>,
    template: &Template,
) {
    for (name, value) in params {
        if !template.parameters().any(|known| known == name) {
            let help = words::suggest(name, template.parameters());
            keys.invalid(
                value.span,
                format!("the path has no parameter `{name}`"),
                help,
            );
        }
    }
}

#[derive(Debug, thiserror::Error)]
enum SubjectError {
    #[error("it does not start with an HTTP method")]
    NoMethod,
    #[error(transparent)]
    Path(#[from] TemplateError),
}

fn read_subject(keys: &mut Keys, declaration: &Declaration) -> Option<(&'static str, Template)> {
    let subject = &declaration.subject;
    match parse_subject(subject.get()) {
        Ok(parsed) => Some(parsed),
        Err(error) => {
            let help = "write it as \"GET /users/{id}\"; the host goes in a [server] table";
            keys.invalid(
                declaration.span,
                format!("`{subject}` is not a route: {error}"),
                help,
            );
            None
        }
    }
}

/// Splits `GET /users/{id}` into its method and its path.
fn parse_subject(subject: &str) -> Result<(&'static str, Template), SubjectError> {
    let (written_method, path) = subject
        .trim()
        .split_once(char::is_whitespace)
        .unwrap_or((subject, ""));
    let method = METHODS
        .into_iter()
        .find(|known| known.eq_ignore_ascii_case(written_method))
        .ok_or(SubjectError::NoMethod)?;
    Ok((method, Template::parse(path.trim())?))
}

/// The server that the claim names, or else the only one.
fn choose_server<'a>(
    keys: &mut Keys,
    declaration: &Declaration,
    servers: &'a SupportEntries,
    has_valid_subject: bool,
) -> Option<&'a SupportEntry> {
    let names = servers.keys().map(String::as_str);
    if let Some(name) = keys.take::<String>("server") {
        let named = servers.get(name.get());
        if named.is_none() {
            let help = words::suggest(name.get(), names);
            keys.invalid(name.span, format!("there is no server `{name}`"), help);
        }
        return named;
    }
    if servers.len() == 1 {
        return servers.values().next();
    }
    let is_reported_already = !has_valid_subject || keys.has("server");
    if is_reported_already {
        return None;
    }
    // All the routes of an imported document share one place, so they make one problem.
    let place = declaration.imported_at.unwrap_or(declaration.span);
    if servers.is_empty() {
        let help = "add a [server.api] table with a `url`, or pass --base-url";
        keys.invalid(place, "a route needs a server", help);
    } else {
        let choices = words::one_of(names.map(|name| format!("\"{name}\"")));
        let help = format!("set `server` to {choices}");
        keys.invalid(
            place,
            "there are several servers, and the route names none",
            help,
        );
    }
    None
}
