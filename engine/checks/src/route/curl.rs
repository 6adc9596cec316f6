//! The `curl` command that repeats a request.

use super::server::{Server, is_public_header};
use crate::claim::Setting;

/// Every secret is left as a variable.
pub fn command(server: &Server, method: &str, shown_target: &str) -> String {
    let mut words = vec!["curl -i".to_owned()];
    match method {
        "GET" => {}
        "HEAD" => words.push("-I".to_owned()),
        _ => words.push(format!("-X {method}")),
    }
    if let Some(file) = &server.shown_ca_file {
        words.push(format!("--cacert {}", quote(file)));
    }
    for (name, value) in &server.written_headers {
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
