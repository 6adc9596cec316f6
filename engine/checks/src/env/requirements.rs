//! What a claim requires of a variable's value.

use std::path::PathBuf;

use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::secret::Secret;
use truth_model::span::Span;
use truth_observe::{Observed, Pending};

use super::UNSEEN;
use super::format::Format;
use crate::claim::values::Pattern;
use crate::claim::{Context, List, Setting};

pub struct Requirements {
    pub format: Option<Setting<Format>>,
    pub pattern: Option<Setting<Pattern>>,
    pub one_of: Option<List<String>>,
    pub equals: Option<Setting<String>>,
    pub min_length: Option<Setting<u32>>,
    /// The folder that a value of the format "path" is relative to.
    pub folder: PathBuf,
}

impl Requirements {
    /// Whether `equals` or `one_of` spells out this very value.
    pub fn names_value(&self, secret: &Secret) -> bool {
        let choices = self.one_of.iter().flat_map(List::iter);
        self.equals
            .iter()
            .chain(choices)
            .any(|named| named.get() == secret.expose())
    }

    /// A finding for each requirement that the value in `place` does not meet. A claimed value is
    /// not repeated, because another source may really hold it.
    pub fn judge(
        &self,
        name: &Setting<String>,
        secret: &Secret,
        place: &str,
        context: &Context,
    ) -> Result<Vec<Finding>, Pending> {
        let value = secret.expose();
        let invalid = |key: &str, span: Span, why: String| {
            Finding::new(Code::EnvInvalid, format!("`{name}` {why}"))
                .at(span)
                .label(format!("the value in {place} does not fit"))
                .help(help_for(value, place))
                .about(key)
        };
        let mut findings = Vec::new();
        let mut unseen = None;
        if let Some(format) = &self.format {
            let description = format.get().describe();
            match format.get().fits(secret, &self.folder, context)? {
                Observed::Seen(true) => {}
                Observed::Seen(false) => findings.push(invalid(
                    "format",
                    format.span,
                    format!("is not {description}"),
                )),
                Observed::Unseen(error) => {
                    let question = format!("whether `{name}` is {description}");
                    unseen = Some(
                        UNSEEN
                            .finding(&error, &question)
                            .at(format.span)
                            .about("format"),
                    );
                }
            }
        }
        if let Some(pattern) = &self.pattern
            && !pattern.get().0.is_match(value)
        {
            findings.push(invalid(
                "pattern",
                pattern.span,
                format!("does not match `{pattern}`"),
            ));
        }
        if let Some(choices) = &self.one_of
            && !choices.values().any(|choice| choice == value)
        {
            let why = "has none of the claimed values".to_owned();
            findings.push(invalid("one_of", choices.span, why));
        }
        if let Some(equals) = &self.equals
            && equals.get() != value
        {
            let why = "does not have the claimed value".to_owned();
            findings.push(invalid("equals", equals.span, why));
        }
        if let Some(min_length) = &self.min_length
            && value.chars().count() < *min_length.get() as usize
        {
            let why = format!("is shorter than {min_length} characters");
            findings.push(invalid("min_length", min_length.span, why));
        }
        findings.extend(unseen);
        Ok(findings)
    }
}

/// The user cannot see the value in the report, so the help names the slips that are easy to miss.
fn help_for(value: &str, place: &str) -> String {
    if value.trim() != value {
        format!("its value has white space at one end; remove that in {place}")
    } else if value.starts_with(['"', '\'']) {
        format!("its value starts with a quote; remove that in {place}")
    } else {
        format!("correct its value in {place}, or the claim")
    }
}
