//! What a snapshot is taken of.

use serde::{Deserialize, Serialize};

/// The targets to observe. Folders are relative to the project's root. With no other target, the
/// snapshot is of a manifest's claims.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Capture {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub codex: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resolve_thread: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resolve_mcp: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub claude: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub pid: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub manifest: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub profile: Option<String>,
}

/// The main thing that a snapshot is of, as its file names it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Target {
    pub kind: String,
    pub identifier: String,
}

impl Capture {
    pub fn is_of_manifest(&self) -> bool {
        self.first_runtime().is_none()
    }

    pub fn target(&self) -> Target {
        let manifest = || ("manifest", self.manifest.clone().unwrap_or_default());
        let (kind, identifier) = self.first_runtime().unwrap_or_else(manifest);
        Target {
            kind: kind.to_owned(),
            identifier,
        }
    }

    fn first_runtime(&self) -> Option<(&'static str, String)> {
        let pid = self.pid.map(|pid| pid.to_string());
        let targets = [
            ("codex", &self.codex),
            ("claude", &self.claude),
            ("git", &self.git),
            ("systemd", &self.unit),
            ("process", &pid),
        ];
        targets
            .into_iter()
            .find_map(|(kind, identifier)| Some((kind, identifier.clone()?)))
    }
}
