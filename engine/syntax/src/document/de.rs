//! Reads serde types out of the tree, with errors in the user's words and at the innermost place.

use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor,
};
use truth_model::secret::Secret;
use truth_model::span::Span;
use truth_model::words;

use super::{Node, Value};

/// A value that is not what its place takes.
#[derive(Debug, Default)]
pub struct Mismatch {
    /// What it must be, as in "a port from 1 to 65535".
    pub expected: String,
    pub help: Option<String>,
    /// The place and the description of the value.
    pub found: Option<(Span, String)>,
    /// The names that an enum takes.
    pub variants: &'static [&'static str],
}

impl Mismatch {
    fn expecting(expected: impl Into<String>) -> Self {
        Self {
            expected: expected.into(),
            ..Self::default()
        }
    }

    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    pub fn span(&self) -> Option<Span> {
        self.found.as_ref().map(|(span, _)| *span)
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "must be {}", self.expected)?;
        if let Some((_, description)) = &self.found {
            write!(f, ", not {description}")?;
        }
        Ok(())
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    /// The message of a type's error must say what the type expects.
    fn custom<T: fmt::Display>(expected: T) -> Self {
        Self::expecting(expected.to_string())
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        Self::expecting(in_users_words(&expected.to_string()))
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(found: &str, known: &'static [&'static str]) -> Self {
        let nearest = words::nearest(found, known.iter().copied());
        Self {
            expected: words::one_of(known.iter().map(|name| format!("\"{name}\""))),
            help: nearest.map(|name| format!("did you mean \"{name}\"?")),
            found: None,
            variants: known,
        }
    }

    fn unknown_field(found: &str, known: &'static [&'static str]) -> Self {
        let suggestion = words::suggest(found, known.iter().copied());
        Self::expecting("a table of known keys")
            .with_help(format!("`{found}` is not a key here; {suggestion}"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::expecting(format!("a table with `{field}`"))
    }
}

fn in_users_words(serde_type: &str) -> &str {
    match serde_type {
        "a boolean" => "true or false",
        "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, 0 or more",
        "i64" => "a whole number",
        "a sequence" => "a list",
        "a map" => "a table",
        other => other,
    }
}

impl Node {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Mismatch> {
        self.locate_error(T::deserialize(self))
    }

    /// Says that this value is not what was `expected`.
    pub fn mismatch(&self, expected: impl Into<String>) -> Mismatch {
        Mismatch {
            found: Some((self.span, self.describe())),
            ..Mismatch::expecting(expected)
        }
    }

    /// Places an error at this value, unless it is already at one inside it.
    fn locate_error<T>(&self, result: Result<T, Mismatch>) -> Result<T, Mismatch> {
        result.map_err(|mut mismatch| {
            if mismatch.found.is_none() {
                mismatch.found = Some((self.span, self.describe()));
            }
            // The help may quote the value, or hint at it.
            if mismatch.help.is_some() && self.hidden().is_some() {
                mismatch.help = None;
            }
            mismatch
        })
    }

    /// Returns a string even if it is hidden. It is for parsing, and must not be shown.
    fn exposed_text(&self) -> Option<&str> {
        match &self.value {
            Value::Hidden(hidden) => hidden.value.as_ref().ok().map(Secret::expose),
            _ => self.as_str(),
        }
    }
}

impl IntoDeserializer<'_, Mismatch> for &Node {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// What comes from the environment or `--var` is text, so text is accepted wherever it parses.
macro_rules! also_from_text {
    ($($method:ident => $visit:ident,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            match self.exposed_text().and_then(|text| text.trim().parse().ok()) {
                Some(parsed) => self.locate_error(visitor.$visit(parsed)),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for &Node {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        let visited = match &self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Text(_) | Value::Hidden(_) => {
                visitor.visit_str(self.exposed_text().unwrap_or_default())
            }
            Value::List(items) => visitor.visit_seq(SeqDeserializer::new(items.iter())),
            Value::Table(table) => {
                let entries = table.iter().map(|(key, node)| (key.as_str(), node));
                visitor.visit_map(MapDeserializer::new(entries))
            }
        };
        self.locate_error(visited)
    }

    also_from_text! {
        deserialize_bool => visit_bool,
        deserialize_u8 => visit_i64,
        deserialize_u16 => visit_i64,
        deserialize_u32 => visit_i64,
        deserialize_u64 => visit_i64,
        deserialize_i64 => visit_i64,
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.scalar() {
            Some(text) => self.locate_error(visitor.visit_string(text)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.is_null() {
            visitor.visit_none()
        } else {
            self.locate_error(visitor.visit_some(self))
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _name: &str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _name: &str,
        _variants: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        let variant = self.exposed_text().unwrap_or_default();
        self.locate_error(visitor.visit_enum(variant.into_deserializer()))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 f32 f64 char str bytes byte_buf unit unit_struct seq tuple tuple_struct map
        struct identifier ignored_any
    }
}

#[cfg(test)]
mod tests {
    use crate::document::Syntax;

    #[test]
    fn a_mismatch_is_at_the_innermost_value_and_in_the_users_words() {
        let text = r#"[1, " 2 ", "x"]"#;
        let root = Syntax::Json.parse(text, 0).unwrap();
        let mismatch = root.read::<Vec<u16>>().unwrap_err();
        assert_eq!(
            mismatch.to_string(),
            "must be a whole number, 0 or more, not this text"
        );
        assert_eq!(mismatch.span().map(|span| span.start), text.find("\"x"));
    }
}
