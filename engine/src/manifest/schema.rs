//! The manifest's JSON Schema, made from the keys that the readers take and the types that they take them as.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::load::settings;
use super::{Keys, Project, Scope, draft};
use crate::check::route::Server;
use crate::claim::{About, Kind};
use crate::document::Node;
use crate::import;
use crate::source::Span;

/// A type that a key can have.
pub trait Shape: DeserializeOwned {
    /// By default a string, or for an enum one of its names.
    fn schema() -> Value {
        let mismatch = Node::text("\0", Span::NOWHERE).read::<Self>().err();
        mismatch.filter(|it| !it.variants.is_empty()).map_or(
            json!({ "type": "string" }),
            |it| json!({ "enum": it.variants }),
        )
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

fn described(mut schema: Value, description: &str) -> Value {
    schema["description"] = description.into();
    schema
}

/// The table that a reader takes.
fn taken_by(about: &[(&str, &str)], read: impl FnOnce(&mut Keys)) -> Value {
    let mut keys = Keys::new("", []);
    read(&mut keys);
    let description = |key: &str| {
        about
            .iter()
            .find(|(own, _)| *own == key)
            .map_or("", |(_, text)| text)
    };
    let properties: serde_json::Map<_, _> = keys
        .shapes()
        .map(|(key, shape)| (key.to_owned(), described(shape(), description(key))))
        .collect();
    debug_assert!(
        about.iter().all(|(key, _)| properties.contains_key(*key)),
        "a key is described and never read"
    );
    closed(properties.into())
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// Entries that are the table of this name, or a bare value for its first key.
fn entries(name: &str, about: &About) -> Value {
    let first_key = reference(&format!("{name}/properties/{}", about.shorthand()));
    let bare = json!({ "allOf": [first_key, { "not": { "type": "object" } }] });
    described(
        each(json!({ "anyOf": [reference(name), bare] })),
        about.table,
    )
}

/// The tables that entries are, by the name of their section.
fn definitions(kinds: &[Kind]) -> Value {
    let project = Arc::new(Project::at(std::path::Path::new("")));
    let (folder, servers, env_files, defaults, drafts, prefix) = Default::default();
    let scope = Scope {
        folder,
        project,
        servers,
        env_files,
        defaults,
        drafts,
        prefix,
    };
    let of_kind = |kind: &Kind| {
        taken_by(&[kind.about.keys, draft::COMMON_KEYS].concat(), |keys| {
            draft::take_every_key(kind, &scope, keys)
        })
    };
    let mut tables: Value = kinds
        .iter()
        .map(|kind| (kind.name, of_kind(kind)))
        .collect();
    tables["server"] = taken_by(Server::ABOUT.keys, |keys| {
        drop(Server::read(keys, Span::NOWHERE, &scope.folder))
    });
    tables["import"] = taken_by(import::ABOUT.keys, |keys| drop(import::read_entry(keys)));
    // The other keys are those of the imported claims' kind.
    tables["import"]["additionalProperties"] = json!(true);
    tables
}

pub fn schema(kinds: &[Kind]) -> Value {
    let claims = kinds
        .iter()
        .map(|kind| (kind.name, entries(kind.name, kind.about)));
    let default = |kind: &Kind| {
        (
            kind.name,
            described(json!({ "allOf": [reference(kind.name)] }), kind.about.table),
        )
    };
    let gate = taken_by(settings::ABOUT_GATE.keys, |keys| {
        _ = settings::read_gate(keys)
    });
    let hook = taken_by(settings::ABOUT_HOOK.keys, |keys| {
        drop(settings::read_hook(keys))
    });
    let others = [
        (
            "name",
            one::<String>(),
            "The project's name in the hook's audit log",
        ),
        (
            "include",
            one_or_many::<String>(),
            "Other manifests, as files or globs",
        ),
        (
            "vars",
            json!({ "type": "object" }),
            "Values for `${name}`, which `--var` can replace",
        ),
        (
            "server",
            entries("server", &Server::ABOUT),
            Server::ABOUT.table,
        ),
        (
            "import",
            entries("import", &import::ABOUT),
            import::ABOUT.table,
        ),
        (
            "defaults",
            closed(kinds.iter().map(default).collect()),
            "Keys for every claim of a kind",
        ),
        ("gate", gate, settings::ABOUT_GATE.table),
        ("hook", hook, settings::ABOUT_HOOK.table),
        (
            "profile",
            each(json!({ "$ref": "#" })),
            "Tables that `--profile NAME` lays over the rest",
        ),
    ];
    let properties: Value = claims
        .chain(others.map(|(key, schema, text)| (key, described(schema, text))))
        .collect();
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": super::FILE_NAME,
        "type": "object",
        "properties": properties,
        "additionalProperties": false,
        "definitions": definitions(kinds),
    })
}
