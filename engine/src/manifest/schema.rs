//! The manifest's JSON Schema, made from the keys that the readers take and the types that they take them as.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Keys, Project, Scope, draft, load};
use crate::check::route::Server;
use crate::claim::Kind;
use crate::document::Node;
use crate::source::Span;

/// A type that a key can have.
pub trait Shape: DeserializeOwned {
    /// By default a string, or for an enum one of its names.
    fn schema() -> Value {
        let mismatch = Node::text("\0", Span::NOWHERE).read::<Self>().err();
        mismatch
            .filter(|it| !it.variants.is_empty())
            .map_or(json!({ "type": "string" }), |it| json!({ "enum": it.variants }))
    }
}

macro_rules! shapes {
    ($($type:ty => $schema:tt),*) => { $(impl Shape for $type { fn schema() -> Value { json!($schema) } })* };
}

shapes! {
    bool => { "type": "boolean" },
    u32 => { "type": "integer", "minimum": 0 },
    String => { "type": ["string", "number", "boolean"] }
}

pub(super) fn one<T: Shape>() -> Value {
    json!({ "anyOf": [T::schema(), { "type": "string", "pattern": "\\$\\{" }] })
}

pub(super) fn one_or_many<T: Shape>() -> Value {
    json!({ "anyOf": [one::<T>(), { "type": "array", "items": one::<T>() }] })
}

pub(super) fn table_of<T: Shape>() -> Value {
    json!({ "anyOf": [each(one::<T>()), { "type": "string", "pattern": "^\\$\\{" }] })
}

pub(super) fn anything() -> Value {
    json!({})
}

fn each(value: Value) -> Value {
    json!({ "type": "object", "additionalProperties": value })
}

fn closed(properties: Value) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// The table that a reader takes.
fn taken_by(read: impl FnOnce(&mut Keys)) -> Value {
    let mut keys = Keys::new("", []);
    read(&mut keys);
    closed(keys.shapes().map(|(key, shape)| (key, shape())).collect())
}

/// Entries that are such a table, or a bare value for one of its keys.
fn entries(table: &Value, reference: Value, shorthand: &str) -> Value {
    each(
        json!({ "anyOf": [reference, { "allOf": [table["properties"][shorthand], { "not": { "type": "object" } }] }] }),
    )
}

pub fn schema(kinds: &[Kind]) -> Value {
    let project = Arc::new(Project::at(std::path::Path::new("")));
    let (folder, servers, env_files, defaults, drafts, prefix) = Default::default();
    let scope = Scope { folder, project, servers, env_files, defaults, drafts, prefix };
    let tables: Value =
        kinds.iter().map(|kind| (kind.name, taken_by(|keys| draft::take_every_key(kind, &scope, keys)))).collect();
    let reference = |kind: &Kind| json!({ "$ref": format!("#/definitions/{}", kind.name) });
    let mut properties: Value =
        kinds.iter().map(|kind| (kind.name, entries(&tables[kind.name], reference(kind), kind.shorthand))).collect();
    let server = taken_by(|keys| drop(Server::read(keys, Span::NOWHERE, &scope.folder)));
    let mut import = taken_by(|keys| drop(crate::import::read_entry(keys)));
    // The other keys are those of the imported claims' kind.
    import["additionalProperties"] = json!(true);
    for (key, schema) in [
        ("name", one::<String>()),
        ("include", one_or_many::<String>()),
        ("vars", json!({ "type": "object" })),
        ("server", entries(&server, server.clone(), "url")),
        ("import", entries(&import, import.clone(), "format")),
        ("defaults", closed(kinds.iter().map(|kind| (kind.name, reference(kind))).collect())),
        ("gate", taken_by(|keys| _ = load::read_gate(keys))),
        ("hook", taken_by(|keys| drop(load::read_hook(keys)))),
        ("profile", each(json!({ "$ref": "#" }))),
    ] {
        properties[key] = schema;
    }
    let mut schema = closed(properties);
    (schema["$schema"], schema["title"], schema["definitions"]) =
        (json!("http://json-schema.org/draft-07/schema#"), json!("truth.toml"), tables);
    schema
}
