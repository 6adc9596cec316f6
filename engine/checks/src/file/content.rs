//! Judges what is in a file. No finding and no evidence has any of it.

use serde_json::Value;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::span::Span;
use truth_model::words;
use truth_observe::system::{Digest, FileType};
use truth_observe::{ObserveError, Pending};

use super::judge::FoundFile;
use super::keys::FileClaim;
use crate::claim::Context;
use crate::expect::Subject;
use crate::resource::{Property, Resource, Stop, or_unseen, seen};

/// Whether the path leads to a regular file. A folder surely has no content, and what a pipe or a
/// device has is not known, as they are never opened.
fn has_content(file: &FoundFile) -> Result<bool, Stop> {
    match seen(&file.entry.followed)?
        .as_ref()
        .map(|status| status.file_type)
    {
        Some(FileType::File) => Ok(true),
        Some(FileType::Directory) | None => Ok(false),
        Some(_) => {
            let error = ObserveError::unavailable(
                "it is a device, a pipe or a socket, and so is never opened",
            );
            Err(Stop::Unseen(
                error.with_remedy("claim only its `type`, `mode` and owners"),
            ))
        }
    }
}

fn text<'a>(file: &FoundFile, context: &Context<'a>) -> Result<Option<&'a str>, Stop> {
    if !has_content(file)? {
        return Ok(None);
    }
    Ok(Some(
        seen(context.system.contents.get(&file.path)?)?.expose(),
    ))
}

fn of_content(value: impl Into<Value>) -> Property {
    Property {
        code: Some(Code::FileContent),
        is_private: true,
        ..Property::of(value)
    }
}

impl FileClaim {
    /// The hash that was found is not shown, as it would let a short content be guessed.
    pub(super) fn digest(
        &self,
        file: &FoundFile,
        digest: Digest,
        context: &Context,
    ) -> Result<Property, Stop> {
        if !has_content(file)? {
            return Ok(of_content(Value::Null));
        }
        let hash = seen(context.system.digests.get(&(file.path.clone(), digest))?)?;
        Ok(of_content(hash.as_str()))
    }

    pub(super) fn content(&self, file: &FoundFile, context: &Context) -> Result<Property, Stop> {
        Ok(of_content(text(file, context)?))
    }

    pub(super) fn judge_content(
        &self,
        file: &FoundFile,
        context: &Context,
    ) -> Result<Vec<Finding>, Pending> {
        if self.text.is_empty() && self.values.is_empty() {
            return Ok(Vec::new());
        }
        let title = self.title();
        let findings = text(file, context).map(|text| match text {
            Some(text) => [self.judge_text(text), self.judge_values(text)].concat(),
            None => {
                let message = format!("{title} is no file, and so has no content");
                vec![Finding::new(Code::FileContent, message).help("correct the path")]
            }
        });
        or_unseen(findings, Span::NOWHERE, || format!("what is in {title}"))
    }

    fn judge_text(&self, text: &str) -> Vec<Finding> {
        let misses = self.text.misses(text, false).into_iter();
        misses
            .map(|miss| {
                Finding::new(
                    Code::FileContent,
                    format!("{} {}", self.title(), miss.predicate),
                )
                .at(miss.span)
                .label(format!("it {}", miss.predicate))
                .about(miss.predicate)
                .usual_help()
            })
            .collect()
    }

    fn judge_values(&self, text: &str) -> Vec<Finding> {
        if self.values.is_empty() {
            return Vec::new();
        }
        let syntaxes = self.syntaxes();
        let mut parsed = syntaxes
            .iter()
            .filter_map(|syntax| syntax.parse(text, 0).ok());
        // Nearly any text is YAML for one string, in which every path would be missing.
        let Some(root) = parsed.find(|root| syntaxes.len() == 1 || root.scalar().is_none()) else {
            let names = words::one_of(syntaxes.iter().map(|syntax| syntax.name()));
            let message = format!("{} is not valid {names}", self.title());
            return vec![
                Finding::new(Code::FileContent, message)
                    .at(self.values.span)
                    .usual_help(),
            ];
        };
        let has_many_documents =
            root.as_list().is_some() && text.trim_start_matches("---").contains("\n---");
        if has_many_documents && !self.values.are_all_in_lists() {
            let message = format!("cannot tell which document of {} is meant", self.title());
            let finding = Finding::new(Code::HostUndecided, message).at(self.values.span);
            return vec![
                finding.help("start each path with `$[0]` for the first, or `$[*]` for all"),
            ];
        }
        let subject = Subject {
            code: Code::FileContent,
            name: "",
            place: &format!("in {}", self.title()),
            secrets: &[],
            is_private: true,
        };
        self.values.judge(&root.to_json(), &subject)
    }
}
