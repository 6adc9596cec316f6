//! Every code that a finding can have, with what it means. The docs' list is made from this table.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Note,
    Warning,
    Critical,
}

impl Severity {
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Critical => "critical",
        }
    }
}

/// What a finding does to its claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The claim does not hold; this is the default severity.
    Drift(Severity),
    Undecided,
    /// The look failed, or the input is bad.
    Error,
    /// Worth knowing, and no more.
    Remark,
}

const CRITICAL: Effect = Effect::Drift(Severity::Critical);
const WARNING: Effect = Effect::Drift(Severity::Warning);
use Effect::{Error, Remark, Undecided};

macro_rules! codes {
    ($($variant:ident $name:literal $effect:ident $meaning:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Code { $(#[doc = $meaning] $variant),* }

        impl Code {
            pub const ALL: &[Code] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            #[doc(hidden)]
            pub fn effect(self) -> Effect {
                match self { $(Self::$variant => $effect),* }
            }

            pub fn meaning(self) -> &'static str {
                match self { $(Self::$variant => $meaning),* }
            }
        }
    };
}

codes! {
    Usage "usage/invalid" Error "A flag or argument is wrong, or a selector matches no claim."
    NothingDecided "usage/nothing-decided" Error "No claim passed or failed, so a PASS would say nothing."
    ManifestMissing "manifest/missing" Error "There is no manifest, or it cannot be read."
    ManifestSyntax "manifest/syntax" Error "The manifest is not valid TOML."
    ManifestUnknownKey "manifest/unknown-key" Error "A key is not one that its table takes."
    ManifestInvalid "manifest/invalid" Error "A value is of the wrong type or out of range, or keys contradict each other."
    ManifestVariable "manifest/variable" Error "A `${name}` is undefined, malformed or part of a cycle."
    ManifestUnset "manifest/unset-env" Error "A claim needs a `${env:NAME}` that is not set and has no default."
    ImportInvalid "import/invalid" Error "An imported document is missing, cannot be parsed, or is not of its format."
    ProcessNotRunning "process/not-running" CRITICAL "Nothing of this name runs."
    ProcessUnexpected "process/unexpected" CRITICAL "It runs, and the claim says that it must not."
    ProcessUnhealthy "process/unhealthy" CRITICAL "Its supervisor reports it as unhealthy, restarting, failed or errored."
    ProcessStartup "process/startup" WARNING "It runs, but not under the claimed supervisor."
    ProcessPort "process/port" WARNING "Neither it, a descendant, nor its supervisor on its behalf listens on the port."
    ProcessCount "process/count" WARNING "The number of instances is not the claimed one."
    ProcessUser "process/user" WARNING "It runs as another user."
    ProcessStale "process/stale" WARNING "A file changed after it started, so it runs old code or settings."
    ProcessConfig "process/config" WARNING "Its image, Compose project, enablement or schedule is not the claimed one."
    ProcessUndecided "process/undecided" Undecided "What would decide the claim cannot be seen by this user or on this platform."
    ProcessError "process/error" Error "The process table or a supervisor could not be asked."
    RouteGhost "route/ghost" CRITICAL "The server does not serve this method on this path: it answers 405, or the 404 that it gives a made-up path, or lists its methods without this one."
    RouteBroken "route/broken" CRITICAL "The route is there and answers with a 5xx."
    RouteStatus "route/status" CRITICAL "The reply has another status than the claimed one."
    RouteUnexpected "route/unexpected" CRITICAL "The route is served, and the claim says that it is not."
    RouteBody "route/body" WARNING "The body does not hold the claimed text."
    RouteSlow "route/slow" WARNING "The reply took longer than `max_latency`."
    RouteUndecided "route/undecided" Undecided "Safe requests cannot tell this route from one that does not exist."
    RouteUnreachable "route/unreachable" Error "The server did not answer, or only its gateway or rate limiter did."
    RouteCatchAll "route/catch-all" Remark "The claim holds, but a made-up path gets the same reply."
    RouteRedirect "route/redirect" Remark "The route is served after a redirect that adds or drops the final slash."
    RouteBaseUrl "route/base-url" Remark "Every route of a server is a ghost, so its URL is probably wrong."
    EnvMissing "env/missing" CRITICAL "A required variable is not set, or is blank."
    EnvInvalid "env/invalid" CRITICAL "The value does not fit `format`, `pattern`, `one_of`, `equals` or `min_length`."
    EnvPlaceholder "env/placeholder" CRITICAL "The value is a stand-in such as `changeme`. A note if the variable is optional."
    EnvForbidden "env/forbidden" CRITICAL "The variable is set, and the claim says that it must not be."
    EnvMismatch "env/mismatch" WARNING "The variable has another value in the `same_as` source."
    EnvUndecided "env/undecided" Undecided "A source cannot be seen, such as another user's process."
    EnvError "env/error" Error "A source could not be read: a broken dotenv file, a process that does not run."
    DependencyUnreachable "dependency/unreachable" CRITICAL "Nothing answers at the URL, or what answers is not ready."
    DependencyWrongService "dependency/wrong-service" CRITICAL "Something answers, but not in the protocol that the URL names."
    InstructionChanged "instruction/changed" CRITICAL "The file's bytes are not the pinned ones."
    InstructionMissing "instruction/missing" CRITICAL "A pinned file is gone."
    InstructionUnpinned "instruction/unpinned" CRITICAL "A file matches the key and has no pin."
    InstructionUndecided "instruction/undecided" Undecided "A folder that could hold a match cannot be listed."
    InstructionError "instruction/error" Error "The file is there and cannot be read."
    MemoryStale "memory/stale" CRITICAL "The path, symbol, flag or command is gone. A warning if an imported document cites it."
    MemoryUnexpected "memory/unexpected" CRITICAL "It exists, and the claim says that it does not."
    MemoryOutsideRoot "memory/outside-root" CRITICAL "A relative path leaves the project, by `..` or by a link."
    MemoryUndecided "memory/undecided" Undecided "The search was cut short, or the name may be made at run time."
    MemoryError "memory/error" Error "A file that would decide the claim cannot be read."
    AgentMismatch "agent/mismatch" CRITICAL "The runtime resolves this key to another value."
    AgentError "agent/error" Error "The runtime is missing, hangs, dies or cannot load its settings."
    BaselineDrift "baseline/drift" CRITICAL "What the baseline protects has changed."
    BaselineError "baseline/error" Error "The baseline cannot be read, taken again or compared, or a selector names nothing in it."
    RuleInvalid "rule/invalid" Error "A script does not compile, or calls a function that does not exist."
    RuleFailed "rule/failed" CRITICAL "The script called `fail`, or ended in `false`."
    RuleTest "rule/test-failed" CRITICAL "In `truth rule test`, the rule's findings are not the expected ones."
    RuleUndecided "rule/undecided" Undecided "The script called `undecided`, or asked for what cannot be seen from here."
    RuleError "rule/error" Error "The script threw, or passed a limit."
}

impl Code {
    pub fn default_severity(self) -> Severity {
        match self.effect() {
            Effect::Drift(severity) => severity,
            Error => Severity::Critical,
            Undecided | Remark => Severity::Note,
        }
    }
}

impl Serialize for Code {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
