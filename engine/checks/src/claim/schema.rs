//! The JSON Schema of one key, for each way in which a reader can take it.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use truth_model::span::Span;
use truth_syntax::document::Node;

use super::KeyValue;

/// A value, or a string with a variable in it.
pub fn one<T: KeyValue>() -> Value {
    json!({ "anyOf": [T::schema(), { "type": "string", "pattern": "\\$\\{" }] })
}

pub fn one_or_many<T: KeyValue>() -> Value {
    json!({ "anyOf": [one::<T>(), { "type": "array", "items": one::<T>() }] })
}

pub fn table_of<T: KeyValue>() -> Value {
    json!({ "anyOf": [map_of(one::<T>()), { "type": "string", "pattern": "^\\$\\{" }] })
}

pub fn anything() -> Value {
    json!({})
}

/// A table with any keys, each of which has this value.
pub fn map_of(value: Value) -> Value {
    json!({ "type": "object", "additionalProperties": value })
}

/// The names of an enum. serde lists them when it is given a name that is none of them.
pub fn names_of<T: DeserializeOwned>() -> Value {
    let mismatch = Node::text("\0", Span::NOWHERE).read::<T>().err();
    json!({ "enum": mismatch.map(|mismatch| mismatch.variants) })
}
