//! The `curl` command that repeats a request.

use super::keys::READ_METHODS;
use super::request::OwnRequest;
use super::server::{Server, is_public_header};
use crate::claim::Setting;

/// Every secret is left as a variable.
pub fn command(server: &Server, own: &OwnRequest, method: &str, shown_target: &str) -> String {
    let is_replaced = |name: &str| {
        own.written_headers
            .keys()
            .any(|own| own.eq_ignore_ascii_case(name))
    };
    let headers = server
        .written_headers
        .iter()
        .filter(|(name, _)| !is_replaced(name))
        .chain(&own.written_headers);
    let has_body = own
        .extras_of_write
        .as_ref()
        .is_some_and(|extras| extras.body.is_some());
    let body = if has_body && !READ_METHODS.contains(&method) {
        " --data-binary @BODY"
    } else {
        ""
    };
    with_headers(server, headers, method, shown_target) + body
}

pub fn anonymous_command(server: &Server, shown_target: &str) -> String {
    let headers = server
        .written_headers
        .iter()
        .filter(|(name, _)| is_public_header(name));
    with_headers(server, headers, "GET", shown_target)
}

fn with_headers<'h>(
    server: &Server,
    headers: impl Iterator<Item = (&'h String, &'h Setting<String>)>,
    method: &str,
    shown_target: &str,
) -> String {
    let mut words = vec!["curl -i".to_owned()];
    match method {
        "GET" => {}
        "HEAD" => words.push("-I".to_owned()),
        _ => words.push(format!("-X {method}")),
    }
    for (option, file) in &server.curl_options {
        words.push(format!("{option} {}", quote(file)));
    }
    for (name, value) in headers {
        let header = format!("{name}: {}", shown_value(name, value));
        words.push(format!("-H {}", quote(&header)));
    }
    words.push(quote(&format!("{}{shown_target}", server.shown)));
    words.join(" ")
}

/// A token that is written out in the manifest becomes a variable named after its header.
fn shown_value(name: &str, value: &Setting<String>) -> String {
    if value.hidden_as().is_some() || is_public_header(name) {
        return value.to_string();
    }
    let variable = name.to_uppercase().replace('-', "_");
    format!("${{env:{variable}}}")
}

/// Quotes a text for a shell, which is to expand each `${env:NAME}` and nothing else.
fn quote(text: &str) -> String {
    let escaped = text
        .replace('\\', "\\\\")
        .replace('"', "\\\"")
        .replace('`', "\\`")
        .replace('$', "\\$");
    format!("\"{}\"", escaped.replace("\\${env:", "${"))
}
