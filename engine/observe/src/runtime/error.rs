//! Why a capture failed.

use std::time::Duration;

use truth_model::words;

use crate::observed::ObserveError;

#[derive(Clone, Debug, thiserror::Error)]
pub enum CaptureError {
    #[error(transparent)]
    Observe(#[from] ObserveError),
    #[error("`{0}` is not a folder")]
    NotAFolder(String),
    #[error("cannot read `{name}`: {cause}")]
    Unreadable { name: String, cause: ObserveError },
    #[error("`{name}` is not valid JSON: {cause}")]
    InvalidJson { name: String, cause: String },
    #[error("the folder is not in a git checkout")]
    NoCheckout,
    #[error("there is no process {0}")]
    NoProcess(u32),

    #[error("`{0}` is not installed, or not on PATH")]
    NotInstalled(&'static str),
    #[error("cannot start `{program}`: {cause}")]
    CannotStart {
        program: &'static str,
        cause: String,
    },
    #[error("`{program}` answered `{method}` with something that is not JSON")]
    AnswerIsNotJson {
        program: &'static str,
        method: &'static str,
    },
    #[error("`{program}` did not answer `{method}` in {}", words::duration(*.timeout))]
    NoAnswer {
        program: &'static str,
        method: &'static str,
        timeout: Duration,
    },
    #[error("`{program}` ended before it answered `{method}`")]
    EndedEarly {
        program: &'static str,
        method: &'static str,
    },

    #[error("`claude --version` printed no version")]
    NoClaudeVersion,

    #[error("Codex answered `{method}` without `{field}`")]
    CodexOmitted {
        method: &'static str,
        field: &'static str,
    },
    #[error("Codex cannot load its settings: see {0}")]
    CodexSettingsAt(String),
    #[error("Codex cannot load a config.toml; run `codex` here to see why")]
    CodexSettings,
    #[error("Codex refused `{0}`; run `codex` here to see why")]
    CodexRefused(&'static str),
    #[error("Codex had not listed its MCP servers after {} s", .0.as_secs())]
    CodexServersUnlisted(Duration),
    #[error("an instruction file went while it was read")]
    InstructionFileGone,
}

impl CaptureError {
    /// Passes on why a child program failed.
    pub(super) fn of_child(error: std::io::Error) -> Self {
        ObserveError::failed(error.to_string()).into()
    }
}
