//! One call of a tool. Each call observes anew, and no argument can make it send a write.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::{Value, json};
use truth::{Check, MemoryKind, Report};
use truth_observe::workspace::Workspace;
use truth_observe::{Cancellation, environment};

use crate::command::error::{CommandError, OwnError};
use crate::command::place;

#[derive(Deserialize)]
#[serde(
    tag = "name",
    content = "arguments",
    rename_all = "snake_case",
    rename_all_fields = "camelCase",
    deny_unknown_fields
)]
enum Call {
    VerifyMemoryReference {
        kind: MemoryKind,
        value: String,
        repo_root: Option<PathBuf>,
    },
    CheckMarkdown {
        text: String,
        repo_root: Option<PathBuf>,
    },
    Check(CheckArguments),
    Drift(CheckArguments),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct CheckArguments {
    repo_root: Option<PathBuf>,
    manifest: Option<PathBuf>,
    profile: Option<String>,
    only: Option<Vec<String>>,
    skip: Option<Vec<String>>,
    since: Option<String>,
    docs: Option<bool>,
}

impl CheckArguments {
    fn run(self, cancellation: Cancellation) -> Result<Report, CommandError> {
        let mut check = Check::new(existing_folder(self.repo_root)?);
        let profile = self
            .profile
            .or_else(|| environment::setting(environment::PROFILE));
        check = profile
            .into_iter()
            .filter(|profile| !profile.is_empty())
            .fold(check, Check::profile);
        check = self.manifest.into_iter().fold(check, Check::manifest);
        check = self.only.into_iter().flatten().fold(check, Check::only);
        check = self.skip.into_iter().flatten().fold(check, Check::skip);
        check = self.since.into_iter().fold(check, Check::since);
        if self.docs == Some(true) {
            check = check.docs();
        }
        Ok(check.cancelled_by(cancellation).run())
    }
}

pub struct Answer {
    /// A few lines for the model.
    pub text: String,
    pub structured: Value,
}

#[derive(Debug, thiserror::Error)]
enum CallError {
    #[error(transparent)]
    BadArguments(serde_json::Error),
    #[error("`{}` is not a folder", .0.display())]
    NotAFolder(PathBuf),
}

impl OwnError for CallError {}

/// `call` has the tool's `name` and its `arguments`.
pub fn answer(call: Value, cancellation: Cancellation) -> Result<Answer, CommandError> {
    match serde_json::from_value(call).map_err(CallError::BadArguments)? {
        Call::VerifyMemoryReference {
            kind,
            value,
            repo_root,
        } => Ok(verify(folder(repo_root)?, kind, &value)),
        Call::CheckMarkdown { text, repo_root } => {
            let check = Check::new(existing_folder(repo_root)?)
                .without_manifest()
                .markdown(text);
            Ok(check.cancelled_by(cancellation).run().into())
        }
        Call::Check(arguments) => Ok(arguments.run(cancellation)?.into()),
        Call::Drift(arguments) => {
            let (text, structured) = super::drift::answer(&arguments.run(cancellation)?);
            Ok(Answer { text, structured })
        }
    }
}

fn verify(folder: PathBuf, kind: MemoryKind, value: &str) -> Answer {
    let verification = truth::verify_reference(folder, kind, value);
    let text = match &verification.help {
        Some(help) => format!("{}; {help}", verification.summary),
        None => verification.summary.clone(),
    };
    Answer {
        text: truth::plain(&text),
        structured: json!(verification),
    }
}

impl From<Report> for Answer {
    fn from(report: Report) -> Self {
        Self {
            text: truth::brief(&report),
            structured: json!(report),
        }
    }
}

fn folder(given: Option<PathBuf>) -> Result<PathBuf, CommandError> {
    given.map_or_else(place::project_folder, Ok)
}

fn existing_folder(given: Option<PathBuf>) -> Result<PathBuf, CommandError> {
    let folder = folder(given)?;
    if !Workspace::disk().is_folder(&folder) {
        return Err(CallError::NotAFolder(folder).into());
    }
    Ok(folder)
}
