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
    Check {
        repo_root: Option<PathBuf>,
        manifest: Option<PathBuf>,
        profile: Option<String>,
        only: Option<Vec<String>>,
        skip: Option<Vec<String>>,
    },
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
        Call::Check {
            repo_root,
            manifest,
            profile,
            only,
            skip,
        } => {
            let mut check = Check::new(existing_folder(repo_root)?);
            if let Some(manifest) = manifest {
                check = check.manifest(manifest);
            }
            let profile = profile.or_else(|| environment::setting(environment::PROFILE));
            if let Some(profile) = profile.filter(|profile| !profile.is_empty()) {
                check = check.profile(profile);
            }
            check = only.into_iter().flatten().fold(check, Check::only);
            check = skip.into_iter().flatten().fold(check, Check::skip);
            Ok(check.cancelled_by(cancellation).run().into())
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
