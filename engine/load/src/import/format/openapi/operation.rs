//! What a document says of one operation: its base path, its parameters and what it returns.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use truth_checks::claim::Draft;
use truth_checks::route::{Operation, template};
use truth_model::attachment::Attachment;
use truth_syntax::document::Value;

use super::base_path;
use super::replies::ReplyReader;
use super::spec::{Part, Spec, Unresolved};

/// In a path, these would name another route, or an item that rarely exists.
const UNUSABLE_VALUES: [&str; 4] = ["", ".", "..", "0"];

/// Reads the operations of one path.
pub struct OperationReader<'a, 'p> {
    pub spec: &'a Spec<'a>,
    pub root: Part<'a>,
    /// The path's table, and each one that its `$ref` leads through.
    pub path_item: &'p [Part<'a>],
}

impl<'a> OperationReader<'a, '_> {
    pub fn draft(
        &self,
        method: &str,
        path: &str,
        written: Part<'a>,
        replies: Option<&mut ReplyReader<'a>>,
    ) -> Result<Draft, Unresolved> {
        let operation = self.spec.detail(Some(written))?.unwrap_or(written);
        let hint = Operation {
            likely: self.path_parameters(operation)?,
            query: self.required_query(operation)?,
            statuses: operation
                .node
                .entries_of("responses")
                .filter_map(|(status, _)| status.parse().ok())
                .collect(),
            is_secured: Some(self.is_secured(operation)),
            replies: replies
                .map(|reader| reader.replies(operation, self.root))
                .transpose()?
                .map(Arc::new),
            promises_json: self.promises_json(operation)?,
        };
        let span = written.node.span;
        Ok(Draft::new("route", format!("{method} {path}"), span)
            .with_hint(Attachment::new(hint))
            .with_key("base_path", Value::Text(self.base_path(operation)), span))
    }

    /// The operation, then the tables that it inherits from.
    fn levels(&self, operation: Part<'a>) -> impl Iterator<Item = Part<'a>> {
        std::iter::once(operation).chain(self.path_item.iter().copied())
    }

    fn base_path(&self, operation: Part<'a>) -> String {
        let mut levels = self.levels(operation).chain([self.root]);
        match levels.find_map(|level| level.first_of("servers")) {
            Some(server) => base_path::of_server(server.node),
            None => self.root.text("basePath").unwrap_or_default().to_owned(),
        }
    }

    /// An empty entry in the list says that credentials are optional.
    fn is_secured(&self, operation: Part<'a>) -> bool {
        let ways = operation
            .get("security")
            .or(self.root.get("security"))
            .map_or(&[][..], |list| list.node.items());
        !ways.is_empty() && ways.iter().all(|way| way.entries().next().is_some())
    }

    /// The parameters that are `in` this place, by name. The operation's own replace its path's.
    fn parameters(
        &self,
        operation: Part<'a>,
        place: &str,
    ) -> Result<IndexMap<&'a str, Part<'a>>, Unresolved> {
        let mut parameters = IndexMap::new();
        let lists = self
            .levels(operation)
            .filter_map(|level| level.get("parameters"));
        for written in lists.flat_map(Part::children) {
            if let Some(parameter) = self.spec.detail(Some(written))?
                && parameter.text("in") == Some(place)
                && let Some(name) = parameter.text("name")
            {
                parameters.entry(name).or_insert(parameter);
            }
        }
        Ok(parameters)
    }

    fn required_query(&self, operation: Part<'a>) -> Result<IndexMap<String, String>, Unresolved> {
        let mut query = IndexMap::new();
        for (name, parameter) in self.parameters(operation, "query")? {
            if parameter
                .get("required")
                .and_then(|flag| flag.node.as_bool())
                == Some(true)
            {
                // A word passes more checks on a text than a digit does.
                let values = self.likely_values(parameter)?;
                let is_any_text = values == template::values_of_type("string", "");
                let value = if is_any_text {
                    values.last()
                } else {
                    values.first()
                };
                query.extend(value.map(|value| (name.to_owned(), value.clone())));
            }
        }
        Ok(query)
    }

    /// The values to try for each parameter of the path.
    fn path_parameters(
        &self,
        operation: Part<'a>,
    ) -> Result<IndexMap<String, Vec<String>>, Unresolved> {
        let with_values =
            |(name, parameter): (&str, _)| Ok((name.to_owned(), self.likely_values(parameter)?));
        self.parameters(operation, "path")?
            .into_iter()
            .map(with_values)
            .collect()
    }

    /// The document's own value first, then those of the declared type.
    fn likely_values(&self, parameter: Part<'a>) -> Result<Vec<String>, Unresolved> {
        // Swagger 2.0 has the schema's keys in the parameter itself.
        let schema = self
            .spec
            .detail(parameter.get("schema"))?
            .unwrap_or(parameter);
        let first_choice = ["allOf", "anyOf", "oneOf"]
            .iter()
            .find_map(|key| schema.first_of(key));
        let schema = self.spec.detail(first_choice)?.unwrap_or(schema);
        // One item makes a list.
        let schema = self.spec.detail(schema.get("items"))?.unwrap_or(schema);

        let mut values: IndexSet<String> =
            self.written_value(parameter, schema)?.into_iter().collect();
        let has_enum_value = !values.is_empty() && schema.get("enum").is_some();
        if !has_enum_value {
            let type_name = schema
                .text("type")
                .or_else(|| schema.first_of("type")?.node.as_str());
            let format = schema.text("format");
            values.extend(template::values_of_type(
                type_name.unwrap_or_default(),
                format.unwrap_or_default(),
            ));
        }
        Ok(values.into_iter().collect())
    }

    fn written_value(
        &self,
        parameter: Part<'a>,
        schema: Part<'a>,
    ) -> Result<Option<String>, Unresolved> {
        let named_example = self.spec.detail(parameter.first_of("examples"))?;
        let candidates = [
            parameter.get("example"),
            parameter.get("x-example"),
            named_example.and_then(|example| example.get("value").or(example.get("dataValue"))),
            schema.get("example"),
            schema.first_of("examples"),
            schema.get("default"),
            schema.get("const"),
            schema.first_of("enum"),
            schema.get("minimum"),
        ];
        let mut values = candidates
            .into_iter()
            .filter_map(|candidate| candidate?.node.scalar());
        let is_in_path = parameter.text("in") == Some("path");
        Ok(values.find(|value| !is_in_path || !UNUSABLE_VALUES.contains(&value.as_str())))
    }

    /// Whether every successful reply that the document describes is JSON.
    fn promises_json(&self, operation: Part<'a>) -> Result<bool, Unresolved> {
        let mut media_types: Vec<&str> = Vec::new();
        for (status, written) in operation
            .get("responses")
            .into_iter()
            .flat_map(Part::entries)
        {
            if status.starts_with('2')
                && let Some(response) = self.spec.detail(Some(written))?
            {
                let content = response.node.entries_of("content");
                media_types.extend(content.map(|(media_type, _)| media_type.as_str()));
            }
        }
        if let Some(produces) = operation.get("produces").or(self.root.get("produces")) {
            media_types.extend(
                produces
                    .children()
                    .filter_map(|media_type| media_type.node.as_str()),
            );
        }
        Ok(!media_types.is_empty()
            && media_types
                .iter()
                .all(|media_type| media_type.contains("json")))
    }
}
