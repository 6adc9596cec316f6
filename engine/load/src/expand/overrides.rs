//! What `--var` and `--base-url` change in a manifest.

use std::collections::HashMap;

use truth_checks::route::SERVERS;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::span::Span;
use truth_syntax::document::{Node, Table, Value};
use truth_syntax::variables;

use crate::notes::Notes;

pub fn apply_vars(vars: &mut Table, given: &[(String, String)]) {
    for (name, text) in given {
        if let Some(declared) = vars.get_mut(name) {
            let plain_text = || Value::Text(variables::escape(text));
            declared.value = parse_like(declared, text).unwrap_or_else(plain_text);
        }
    }
}

/// Gives the text the type of the declared value, if it can have it.
fn parse_like(declared: &Node, text: &str) -> Option<Value> {
    match declared.value {
        Value::Int(_) => text.parse().ok().map(Value::Int),
        Value::Bool(_) => text.parse().ok().map(Value::Bool),
        Value::List(_) => {
            let items = text.split(',').map(|item| Node::text(item, declared.span));
            Some(Value::List(items.collect()))
        }
        _ => None,
    }
}

/// Sets the URL of the manifest's one server. A root manifest that has no server gets one.
pub fn apply_base_url(
    support: &mut HashMap<&str, Table>,
    url: &str,
    is_root: bool,
    notes: &mut Notes,
) {
    let Some(servers) = support.get_mut(SERVERS.section) else {
        return;
    };
    if let Some((_, second)) = servers.get_index(1) {
        let message = format!(
            "--base-url is ambiguous: there are {} servers",
            servers.len()
        );
        let help = "put each URL in [vars] and set it with --var";
        notes.problems.push(
            Finding::new(Code::Usage, message)
                .at(second.span)
                .help(help),
        );
    }
    let keys = Table::from([("url".to_owned(), Node::text(url, Span::NOWHERE))]);
    let given = Node::table(keys, Span::NOWHERE);
    match servers.first_mut() {
        Some((_, server)) => server.merge(given),
        None if is_root => {
            servers.insert("default".to_owned(), given);
        }
        None => {}
    }
}
