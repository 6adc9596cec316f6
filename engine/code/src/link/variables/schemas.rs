//! Schemas that JavaScript checks the environment against: zod's, t3-env's and envalid's.

use super::{as_read, is_environment};
use crate::link::Linker;
use crate::link::value::{Arguments, External, Value};

/// With one of these, a missing value passes.
const OPTIONAL_STEPS: [&str; 5] = [
    ".optional(",
    ".nullish(",
    ".any(",
    ".unknown(",
    ".undefined(",
];
const DEFAULT_STEPS: [&str; 3] = [".default(", ".catch(", ".prefault("];

impl<'a> Linker<'a> {
    pub(super) fn note_schema(&mut self, callee: &External<'a>, arguments: &Arguments<'a>) {
        let path = callee.path.as_str();
        let is_parse =
            path.starts_with("zod") && (path.ends_with(".parse") || path.ends_with(".safeParse"));
        let tables = if is_parse && is_environment(arguments.get(0).external_path()) {
            callee.calls.iter().map(|made| made.get(0)).collect()
        } else if path.starts_with("@t3-oss/") && path.ends_with(".createEnv") {
            ["server", "client", "shared"]
                .map(|key| self.option(&arguments.get(0), key))
                .into()
        } else if path == "envalid.cleanEnv" {
            vec![arguments.get(1)]
        } else {
            Vec::new()
        };
        let is_skipped = path.starts_with("@t3-oss/")
            && self.option(&arguments.get(0), "skipValidation").is_true();
        let given = match path.starts_with("@t3-oss/") {
            true => self.option(&arguments.get(0), "runtimeEnv"),
            false => Value::Nothing,
        };
        for table in tables {
            let Value::Object(table) = self.force(&table) else {
                continue;
            };
            for (name, (schema, spot)) in self.objects[table].fields.clone() {
                // `runtimeEnv` says which variable a key is filled from.
                let source = as_read(&self.option(&given, &name)).filter(|source| {
                    let source = &self.variables.all[*source];
                    *source.name != *name && !source.has_default
                });
                let (is_required, has_default) = self.needs_of(&schema);
                let is_partial = path.contains(".partial(");
                let read = source.unwrap_or_else(|| self.add_read(&name, spot, false, false));
                let read = &mut self.variables.all[read];
                read.is_required = is_required && !is_partial;
                read.has_default = has_default;
                read.is_optional = is_partial || !is_required;
                read.is_only_asserted = is_skipped;
            }
        }
    }

    /// Whether a value is required, and whether it has a default.
    fn needs_of(&mut self, schema: &Value<'a>) -> (bool, bool) {
        let Value::External(schema) = self.force(schema) else {
            return (false, false);
        };
        let has = |steps: &[&str]| steps.iter().any(|step| schema.path.contains(step));
        let first = schema
            .calls
            .first()
            .map_or(Value::Nothing, |made| made.get(0));
        if schema.path.starts_with("envalid.") {
            let has_default = ["default", "devDefault"]
                .iter()
                .any(|key| !matches!(self.option(&first, key), Value::Nothing));
            let has_key = matches!(first, Value::Object(table) if self.objects[table].fields.contains_key("default"));
            return (!has_default && !has_key, has_default);
        }
        // These wrap another schema, or turn a missing value into some other. A boolean is always computed first.
        let is_wrapped = has(&[
            ".preprocess(",
            ".union(",
            ".or(",
            ".boolean(",
            ".coerce.string(",
            ".custom(",
        ]);
        let has_default = has(&DEFAULT_STEPS);
        (
            schema.path.starts_with("zod") && !has(&OPTIONAL_STEPS) && !has_default && !is_wrapped,
            has_default,
        )
    }
}
