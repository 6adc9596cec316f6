//! Reads serde types out of the tree, with errors in the user's words and at the innermost place.

use std::fmt;

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{
    self, DeserializeOwned, Deserializer, Expected, IntoDeserializer, Unexpected, Visitor,
};

use super::{Node, Value};
use crate::source::Span;
use crate::words;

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

impl Node {
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Mismatch> {
        self.blame(T::deserialize(self))
    }

    fn blame<T>(&self, result: Result<T, Mismatch>) -> Result<T, Mismatch> {
        result.map_err(|mut mismatch| {
            mismatch
                .found
                .get_or_insert_with(|| (self.span, self.describe()));
            // A parser's complaint may quote its input.
            mismatch.help.take_if(|_| self.hidden().is_some());
            mismatch
        })
    }

    fn exposed(&self) -> Option<&str> {
        match &self.value {
            Value::Hidden(hidden) => hidden.value.as_ref().ok().map(|secret| secret.expose()),
            _ => self.as_str(),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "must be {}", self.expected)?;
        self.found
            .iter()
            .try_for_each(|(_, found)| write!(f, ", not {found}"))
    }
}

impl std::error::Error for Mismatch {}

impl de::Error for Mismatch {
    /// A type says what it expects, and after a line break what was wrong.
    fn custom<T: fmt::Display>(message: T) -> Self {
        let message = message.to_string();
        let (expected, help) = message
            .split_once('\n')
            .map_or((&*message, None), |(first, rest)| (first, Some(rest)));
        Self {
            expected: expected.to_owned(),
            help: help.map(str::to_owned),
            ..Self::default()
        }
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        Self::custom(match expected.to_string().as_str() {
            "a boolean" => "true or false",
            "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, 0 or more",
            "i64" => "a whole number",
            "a sequence" => "a list",
            "a map" => "a table",
            other => other,
        })
    }

    fn invalid_value(found: Unexpected, expected: &dyn Expected) -> Self {
        Self::invalid_type(found, expected)
    }

    fn unknown_variant(found: &str, known: &'static [&'static str]) -> Self {
        Self {
            expected: words::one_of(known.iter().map(|it| format!("\"{it}\""))),
            help: words::nearest(found, known.iter().copied())
                .map(|near| format!("did you mean \"{near}\"?")),
            found: None,
            variants: known,
        }
    }

    fn unknown_field(found: &str, known: &'static [&'static str]) -> Self {
        let help = format!(
            "`{found}` is not a key here; {}",
            words::suggest(found, known.iter().copied())
        );
        Self {
            expected: "a table of known keys".to_owned(),
            help: Some(help),
            ..Self::default()
        }
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom(format!("a table with `{field}`"))
    }
}

impl<'de> IntoDeserializer<'de, Mismatch> for &Node {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// What comes from the environment or `--var` is text, so text is accepted wherever it parses.
macro_rules! from_text {
    ($($method:ident $visit:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
            match self.exposed().and_then(|text| text.trim().parse().ok()) {
                Some(parsed) => self.blame(visitor.$visit(parsed)),
                None => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> Deserializer<'de> for &Node {
    type Error = Mismatch;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        self.blame(match &self.value {
            Value::Null => visitor.visit_unit(),
            Value::Bool(flag) => visitor.visit_bool(*flag),
            Value::Int(number) => visitor.visit_i64(*number),
            Value::Float(number) => visitor.visit_f64(*number),
            Value::Text(_) | Value::Hidden(_) => {
                visitor.visit_str(self.exposed().unwrap_or_default())
            }
            Value::List(items) => visitor.visit_seq(SeqDeserializer::new(items.iter())),
            Value::Table(table) => visitor.visit_map(MapDeserializer::new(
                table.iter().map(|(k, v)| (k.as_str(), v)),
            )),
        })
    }

    from_text! {
        deserialize_bool visit_bool deserialize_u8 visit_i64 deserialize_u16 visit_i64
        deserialize_u32 visit_i64 deserialize_u64 visit_i64 deserialize_i64 visit_i64
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        match self.scalar() {
            Some(text) => self.blame(visitor.visit_string(text)),
            None => self.deserialize_any(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Mismatch> {
        if self.is_null() {
            visitor.visit_none()
        } else {
            self.blame(visitor.visit_some(self))
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Mismatch> {
        self.blame(visitor.visit_enum(self.exposed().unwrap_or_default().into_deserializer()))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 f32 f64 char str bytes byte_buf unit unit_struct seq tuple tuple_struct map struct identifier
        ignored_any
    }
}
