//! Texts that are put together, of which some pieces are not known.

use std::rc::Rc;

use super::Linker;
use super::value::{Arguments, Piece, Spot, Value};

/// Stands for a piece that is not known.
pub const HOLE: char = '\0';
const MAX_PIECES: usize = 40;
const MAX_CHOICES: usize = 6;

/// A text with nothing left to look up.
#[derive(Clone, Default)]
pub struct Flat {
    /// It may have holes.
    pub text: String,
    /// The name of the value that is its first piece, if that is a hole or a setting that may be empty.
    pub first_hole: String,
    /// Where each known piece starts in `text`, and where it is written.
    pub spots: Vec<(usize, Spot)>,
}

impl<'a> Linker<'a> {
    /// Each value comes with the name that the code gives it.
    pub(super) fn join(&mut self, parts: Vec<(&'a str, Value<'a>)>) -> Value<'a> {
        if parts.iter().any(|(_, part)| self.is_list(part)) {
            let items = parts
                .iter()
                .flat_map(|(_, part)| self.items(part))
                .collect();
            return self.new_list(items);
        }
        let mut pieces = Vec::new();
        for (name, part) in parts {
            match part {
                Value::Text(own) => pieces.extend(own.iter().cloned()),
                other => pieces.push(Piece::Hole(name, other)),
            }
        }
        if pieces.len() > MAX_PIECES {
            Value::Unknown
        } else {
            Value::Text(pieces.into())
        }
    }

    /// The value of something that a condition sets. Only texts keep all their choices.
    pub(super) fn one_of(&self, values: Vec<Value<'a>>) -> Value<'a> {
        let mut all = Vec::new();
        for value in values {
            match value {
                Value::Several(inner) => all.extend(inner.iter().cloned()),
                Value::Nothing => {}
                other => all.push(other),
            }
        }
        let is_text = |value: &Value| matches!(value, Value::Text(_));
        let router = all.iter().rfind(|value| matches!(value, Value::Router(_)));
        match all.len() {
            0 => Value::Nothing,
            _ if router.is_some() => router.cloned().unwrap_or_default(),
            2..=MAX_CHOICES if all.iter().any(is_text) => Value::Several(all.into()),
            2.. if all.iter().any(is_text) => Value::Unknown,
            2.. if all.iter().all(|value| matches!(value, Value::Object(_)))
                && all.len() <= MAX_CHOICES
                && !all.iter().any(|value| self.holds_router(value, 1)) =>
            {
                Value::Several(all.into())
            }
            _ if all.len() > 1 && all.iter().any(|value| matches!(value, Value::Literal(_))) => {
                Value::Unknown
            }
            _ => all
                .into_iter()
                .rfind(|value| !matches!(value, Value::Unknown))
                .unwrap_or_default(),
        }
    }

    /// Each text that the value may be.
    pub(super) fn flatten(&mut self, value: &Value<'a>) -> Vec<Flat> {
        let mut all = vec![Flat::default()];
        self.append(&mut all, "", value, 0);
        all
    }

    fn append(&mut self, all: &mut Vec<Flat>, name: &str, value: &Value<'a>, depth: usize) {
        match self.force(value) {
            Value::Text(pieces) if depth < MAX_PIECES => {
                for piece in pieces.iter() {
                    self.append_piece(all, piece, depth + 1);
                }
            }
            // Two conditions may go together, so only one is followed.
            Value::Several(choices) if all.len() == 1 => {
                let start = std::mem::take(all);
                for choice in choices.iter() {
                    let mut own = start.clone();
                    self.append(&mut own, name, choice, depth + 1);
                    all.extend(own.into_iter().take(MAX_CHOICES));
                }
            }
            Value::External(ref external) if external.path.ends_with("location.origin") => {}
            Value::External(ref external)
                if let Some(method) = external.path.strip_prefix("http.Method") =>
            {
                all.iter_mut()
                    .for_each(|flat| flat.text.push_str(&method.to_uppercase()));
            }
            // A function that was not found, as in `withBase("/api/a")`, is taken to put something before a path.
            Value::External(ref external)
                if let Some(function) = external.path.strip_suffix("()")
                    && !function.contains('.')
                    && let [made] = &external.calls[..]
                    && let [path @ Value::Text(pieces)] = &made.positional[..]
                    && matches!(pieces.first(), Some(Piece::Known(text, _)) if text.starts_with('/')) =>
            {
                append_hole(all, function);
                self.append(all, name, path, depth + 1);
            }
            _ => append_hole(all, name),
        }
    }

    fn append_piece(&mut self, all: &mut Vec<Flat>, piece: &Piece<'a>, depth: usize) {
        match piece {
            Piece::Known(text, spot) => {
                for flat in all {
                    flat.spots.push((flat.text.len(), *spot));
                    flat.text.push_str(text);
                }
            }
            Piece::Hole(name, value) => self.append(all, name, value, depth),
            Piece::Variable(read, default) => {
                // A default that is a path says where the routes are. One that is a URL may be anybody's.
                let known = default.as_ref().and_then(|default| self.constant(default));
                let name = self.variables.name(*read).to_owned();
                match default.as_ref().zip(known) {
                    Some((default, text)) if text.is_empty() => {
                        name_start(all, &name);
                        self.append(all, "", default, depth)
                    }
                    Some((default, text)) if text.starts_with('/') => {
                        self.append(all, "", default, depth)
                    }
                    _ => append_hole(all, &name),
                }
            }
        }
    }

    /// The text, if all of it is known.
    pub(super) fn constant(&mut self, value: &Value<'a>) -> Option<String> {
        Some(self.constant_at(value)?.0)
    }

    pub(super) fn constant_at(&mut self, value: &Value<'a>) -> Option<(String, Spot)> {
        let [flat] = <[Flat; 1]>::try_from(self.flatten(value)).ok()?;
        let (_, spot) = *flat.spots.last()?;
        (!flat.text.contains(HOLE)).then_some((flat.text, spot))
    }

    /// The methods of a text that code uses on a path.
    pub(super) fn call_text_method(
        &mut self,
        text: &Value<'a>,
        name: &str,
        arguments: &Arguments<'a>,
    ) -> Value<'a> {
        let constant = |linker: &mut Self| linker.constant_at(text);
        match name {
            "toString" | "trim" | "strip" | "rstrip" | "trimEnd" | "removesuffix" => text.clone(),
            "toUpperCase" | "upper" => constant(self).map_or(Value::Unknown, |(text, spot)| {
                Value::text(&text.to_uppercase(), spot)
            }),
            "toLowerCase" | "lower" => constant(self).map_or(Value::Unknown, |(text, spot)| {
                Value::text(&text.to_lowercase(), spot)
            }),
            // With a regular expression, this mostly trims a slash.
            "replace" if matches!(arguments.get(0), Value::Unknown) => text.clone(),
            "replace"
                if self
                    .constant(&arguments.get(0))
                    .is_some_and(|old| old.starts_with(['{', ':'])) =>
            {
                text.clone()
            }
            "replace"
                if let (Value::Text(pieces), Some(old)) =
                    (text, self.constant(&arguments.get(0))) =>
            {
                let Some(new) = self.constant(&arguments.get(1)) else {
                    return Value::Unknown;
                };
                let replaced = pieces.iter().map(|piece| match piece {
                    Piece::Known(text, spot) => {
                        Piece::Known(text.replacen(&old, &new, 1).into(), *spot)
                    }
                    other => other.clone(),
                });
                Value::Text(replaced.collect())
            }
            "format" => self.fill(text, &arguments.positional, "{}"),
            _ => Value::Unknown,
        }
    }

    /// Puts the values in place of each `mark`, as `Sprintf` does.
    pub(super) fn fill(
        &mut self,
        template: &Value<'a>,
        values: &[Value<'a>],
        mark: &str,
    ) -> Value<'a> {
        let Some((text, spot)) = self.constant_at(template) else {
            return Value::Unknown;
        };
        let text = text.replace("%v", "%s").replace("%d", "%s");
        let mut values = values.iter().cloned();
        let mut parts = Vec::new();
        for (position, between) in text.split(mark).enumerate() {
            if position > 0 {
                parts.push(("", values.next().unwrap_or_default()));
            }
            parts.push((
                "",
                Value::Text(Rc::new([Piece::Known(between.into(), spot)])),
            ));
        }
        self.join(parts)
    }
}

fn name_start(all: &mut [Flat], name: &str) {
    for flat in all.iter_mut().filter(|flat| flat.text.is_empty()) {
        name.clone_into(&mut flat.first_hole);
    }
}

fn append_hole(all: &mut [Flat], name: &str) {
    name_start(all, name);
    all.iter_mut().for_each(|flat| flat.text.push(HOLE));
}
