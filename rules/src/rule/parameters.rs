//! A rule's `with`, checked against the script's `defaults()` and laid over them.

use rhai::{Dynamic, FLOAT, INT, Map};
use serde::de::IgnoredAny;
use truth_checks::claim::Keys;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::secret::Secret;
use truth_model::span::Span;
use truth_model::words;
use truth_syntax::document::{Node, Value};

use crate::world::to_dynamic;

pub struct Parameters {
    pub(super) values: Map,
    /// What `${env:…}` put into the values.
    pub(super) secrets: Vec<Secret>,
}

impl Parameters {
    /// A script without `defaults` takes any parameter. Problems go to `keys`, and a missing
    /// parameter is reported at `rule_span`.
    pub fn read(
        with: Option<&Node>,
        defaults: Option<&Map>,
        rule_span: Span,
        keys: &mut Keys,
    ) -> Self {
        let mut parameters = Self {
            values: defaults.cloned().unwrap_or_default(),
            secrets: Vec::new(),
        };
        if let Some(with) = with {
            parameters.set_all(with, defaults, keys);
        }
        for (name, value) in &parameters.values {
            let is_written = with.is_some_and(|with| with.get(name).is_some());
            if value.is_unit() && !is_written {
                let message = format!("the rule needs the parameter `{name}`");
                keys.invalid(rule_span, message, format!("add `with = {{ {name} = … }}`"));
            }
        }
        parameters
    }

    fn set_all(&mut self, with: &Node, defaults: Option<&Map>, keys: &mut Keys) {
        if with.as_table().is_none() {
            let message = format!("`with` must be a table, not {}", with.describe());
            keys.invalid(with.span, message, "write `with = { name = \"value\" }`");
        }
        for (name, node) in with.entries() {
            // This read only reports a variable that is not set.
            keys.read_data::<IgnoredAny>(name, node);
            self.collect_secrets(node);
            match read_value(name, node, defaults) {
                Ok(value) => {
                    self.values.insert(name.into(), value);
                }
                Err(problem) => keys.problem(*problem),
            }
        }
    }

    fn collect_secrets(&mut self, node: &Node) {
        if let Value::Hidden(hidden) = &node.value {
            self.secrets.extend(hidden.value.clone());
        }
        for child in node.children() {
            self.collect_secrets(child);
        }
    }
}

fn read_value(name: &str, node: &Node, defaults: Option<&Map>) -> Result<Dynamic, Box<Finding>> {
    let Some(defaults) = defaults else {
        return Ok(to_dynamic(node));
    };
    let invalid = |message, help| {
        Box::new(
            Finding::new(Code::ManifestInvalid, message)
                .at(node.span)
                .help(help),
        )
    };
    let Some(default) = defaults.get(name) else {
        let help = words::suggest(name, defaults.keys().map(|key| key.as_str()));
        return Err(invalid(format!("the rule has no parameter `{name}`"), help));
    };
    in_type_of(default, node).ok_or_else(|| {
        let message = format!("the parameter `{name}` cannot be {}", node.describe());
        invalid(
            message,
            format!("give it a value like its default, `{default:?}`"),
        )
    })
}

/// The node's value in the type of the default, if it can have that type.
fn in_type_of(default: &Dynamic, node: &Node) -> Option<Dynamic> {
    let value = to_dynamic(node);
    let is_required = default.is_unit();
    if is_required || default.type_id() == value.type_id() {
        Some(value)
    } else if default.is_array() && !value.is_map() {
        Some(Dynamic::from_array(vec![value]))
    } else if default.is_float() {
        Some(Dynamic::from_float(value.as_int().ok()? as FLOAT))
    } else if default.is_int() {
        node.read::<INT>().ok().map(Dynamic::from_int)
    } else if default.is_bool() {
        node.read::<bool>().ok().map(Dynamic::from_bool)
    } else {
        None
    }
}
