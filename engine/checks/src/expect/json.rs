//! Expectations on the places in a JSON value that RFC 9535 paths select.

use serde_json::Value;
use serde_json_path::{JsonPath, LocatedNode, PathElement};
use truth_model::finding::Finding;
use truth_model::span::Span;

use super::{Expectation, SelectedValue, Subject};
use crate::claim::{Keys, Scope};

#[derive(Default)]
pub struct JsonExpectations {
    pub span: Span,
    entries: Vec<(String, JsonPath, Expectation)>,
}

impl JsonExpectations {
    pub fn read(keys: &mut Keys, key: &'static str, scope: &Scope) -> Self {
        let mut read = Self::default();
        for (written, node) in keys.entries(key) {
            let expectation = Expectation::read(keys, written, node, scope);
            match JsonPath::parse(written) {
                Ok(path) => read.entries.push((written.clone(), path, expectation)),
                Err(error) => {
                    let message = format!("`{written}` is not a JSON path: {}", error.message());
                    keys.invalid(
                        node.span,
                        message,
                        "write it as \"$.status\", \"$.items[*].id\" or \"$['a-b']\"",
                    );
                }
            }
            if read.span == Span::NOWHERE {
                read.span = node.span;
            }
        }
        read
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Whether each path can select something in a root that is a list.
    pub fn are_all_in_lists(&self) -> bool {
        let is_in_list = |path: &str| {
            ["$[", "$..", "$.*"]
                .iter()
                .any(|start| path.starts_with(start))
        };
        self.entries.iter().all(|(path, ..)| is_in_list(path))
    }

    /// The subject's name is not used, as each path is one.
    pub fn judge(&self, root: &Value, subject: &Subject) -> Vec<Finding> {
        let judge_one = |(name, path, expectation): &(String, JsonPath, Expectation)| {
            let found: Vec<SelectedValue> = path.query_located(root).iter().map(found).collect();
            expectation.judge(&found, &Subject { name, ..*subject })
        };
        self.entries.iter().flat_map(judge_one).collect()
    }
}

fn found<'a>(node: &LocatedNode<'a>) -> SelectedValue<'a> {
    let step = |element: &PathElement| match element {
        PathElement::Name(name) => format!(".{name}"),
        PathElement::Index(index) => format!("[{index}]"),
    };
    SelectedValue {
        name: format!("${}", node.location().iter().map(step).collect::<String>()),
        value: node.node(),
        is_untyped: false,
    }
}
