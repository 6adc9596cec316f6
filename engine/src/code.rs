//! Every code that a finding can have, with what it means and what to do. `truth explain` and the docs read this table.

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
    ($($variant:ident $name:literal $effect:ident $meaning:literal $remedy:literal)*) => {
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

            /// What to do about it, worded as a finding's help.
            #[doc(hidden)]
            pub fn remedy(self) -> &'static str {
                match self { $(Self::$variant => $remedy),* }
            }
        }
    };
}

codes! {
    Usage "usage/invalid" Error
        "A flag or argument is wrong, or a selector matches no claim."
        "see `truth check --help`; `truth check -v` lists the ids that a selector can match"
    NothingDecided "usage/nothing-decided" Error
        "No claim passed or failed, so a PASS would say nothing."
        "add a claim, skip fewer, or follow the help of the undecided ones"
    ManifestMissing "manifest/missing" Error
        "There is no manifest, or it cannot be read."
        "write one with `truth init`, or name one with --manifest"
    ManifestSyntax "manifest/syntax" Error
        "The manifest is not valid TOML."
        "mend it at the marked place; a key with a dot or a space takes quotes, and a regex single quotes"
    ManifestUnknownKey "manifest/unknown-key" Error
        "A key is not one that its table takes."
        "correct or remove it; with `truth schema`, an editor completes the keys"
    ManifestInvalid "manifest/invalid" Error
        "A value is of the wrong type or out of range, or keys contradict each other."
        "give the key what the message asks for, or remove it"
    ManifestVariable "manifest/variable" Error
        "A `${name}` is undefined, malformed or part of a cycle."
        "declare it under [vars]; write `${env:NAME}` for the environment's, and `$${` for a literal `${`"
    ManifestUnset "manifest/unset-env" Error
        "A claim needs a `${env:NAME}` that is not set and has no default."
        "export it, pass --env-file, or write `${env:NAME:-default}`"
    ImportInvalid "import/invalid" Error
        "An imported document is missing, cannot be parsed, or is not of its format."
        "generate or mend the document, correct its path, or name its `format`"

    ProcessNotRunning "process/not-running" CRITICAL
        "Nothing of this name runs."
        "start it; if it goes by another name, match it with `command = \"REGEX\"`"
    ProcessUnexpected "process/unexpected" CRITICAL
        "It runs, and the claim says that it must not."
        "stop it, or drop the claim"
    ProcessUnhealthy "process/unhealthy" CRITICAL
        "Its supervisor reports it as unhealthy, restarting, failed or errored."
        "see why in its log, then restart it; `--wait 30s` waits for one that is starting"
    ProcessStartup "process/startup" WARNING
        "It runs, but not under the claimed supervisor."
        "stop this copy and start it through that supervisor, or correct `startup`"
    ProcessPort "process/port" WARNING
        "Neither it, a descendant, nor its supervisor on its behalf listens on the port."
        "stop what holds the port and restart it there, or correct `port`; for a container, claim the published one"
    ProcessCount "process/count" WARNING
        "The number of instances is not the claimed one."
        "start or stop instances, or correct `count`; forked workers count with their master"
    ProcessUser "process/user" WARNING
        "It runs as another user."
        "restart it as that user, or correct the claim"
    ProcessStale "process/stale" WARNING
        "A file changed after it started, so it runs old code or settings."
        "restart it; if it writes these files itself, narrow `newer_than`"
    ProcessConfig "process/config" WARNING
        "Its image, Compose project, enablement or schedule is not the claimed one."
        "set it up as claimed, or correct the claim"
    ProcessUndecided "process/undecided" Undecided
        "What would decide the claim cannot be seen by this user or on this platform."
        "run truth as the user who owns it, or as root"
    ProcessError "process/error" Error
        "The process table or a supervisor could not be asked."
        "bring the supervisor up; or, if it does not run this process, say who does with `startup`"

    RouteGhost "route/ghost" CRITICAL
        "The server does not serve this method on this path: it answers 405, or the 404 that it gives a made-up path, \
         or lists its methods without this one."
        "add the route to the server, or remove the claim"
    RouteBroken "route/broken" CRITICAL
        "The route is there and answers with a 5xx."
        "look in the server's log for this request"
    RouteStatus "route/status" CRITICAL
        "The reply has another status than the claimed one."
        "correct the server, or the claim"
    RouteUnexpected "route/unexpected" CRITICAL
        "The route is served, and the claim says that it is not."
        "remove the route from the server, or drop the claim"
    RouteBody "route/body" WARNING
        "The body does not hold the claimed text."
        "look at the reply; then correct the server, or the claim"
    RouteSlow "route/slow" WARNING
        "The reply took longer than `max_latency`."
        "find what slows it, or raise the limit"
    RouteUndecided "route/undecided" Undecided
        "Safe requests cannot tell this route from one that does not exist."
        "name a record that exists in `params`, give the server a token in `headers`, or claim `status` or `contains`"
    RouteUnreachable "route/unreachable" Error
        "The server did not answer, or only its gateway or rate limiter did."
        "start the server, or correct its URL; `--wait 30s` waits for one that is starting"
    RouteCatchAll "route/catch-all" Remark
        "The claim holds, but a made-up path gets the same reply."
        "claim what only this route returns, with `contains`"
    RouteRedirect "route/redirect" Remark
        "The route is served after a redirect that adds or drops the final slash."
        "claim the path that is served"
    RouteBaseUrl "route/base-url" Remark
        "Every route of a server is a ghost, so its URL is probably wrong."
        "check the port, and whether a base path such as /api/v1 is missing"

    EnvMissing "env/missing" CRITICAL
        "A required variable is not set, or is blank."
        "set it, say where it is set with `from`, or claim `required = false`"
    EnvInvalid "env/invalid" CRITICAL
        "The value does not fit `format`, `pattern`, `one_of`, `equals` or `min_length`."
        "correct the value, or the claim"
    EnvPlaceholder "env/placeholder" CRITICAL
        "The value is a stand-in such as `changeme`. A note if the variable is optional."
        "put the real value in, or set `allow_placeholder = true` if this is it"
    EnvForbidden "env/forbidden" CRITICAL
        "The variable is set, and the claim says that it must not be."
        "unset it; an empty value counts as set"
    EnvMismatch "env/mismatch" WARNING
        "The variable has another value in the `same_as` source."
        "copy the right value to the other place, and restart a process that has the old one"
    EnvUndecided "env/undecided" Undecided
        "A source, or the path that the value names, cannot be seen by this user."
        "run truth as the user who owns it, or as root"
    EnvError "env/error" Error
        "A source could not be read: a broken dotenv file, a process that does not run."
        "mend or start the source, or name another: \"shell\", a dotenv file, or \"process:NAME\""

    DependencyUnreachable "dependency/unreachable" CRITICAL
        "Nothing answers at the URL, or what answers is not ready."
        "start it, or correct the URL; `--wait 30s` waits for one that is starting"
    DependencyWrongService "dependency/wrong-service" CRITICAL
        "Something answers, but not in the protocol that the URL names."
        "correct the URL's scheme or port, or stop what has taken the port"

    InstructionChanged "instruction/changed" CRITICAL
        "The file's bytes are not the pinned ones."
        "review the change, then accept it with `truth pin FILE`"
    InstructionMissing "instruction/missing" CRITICAL
        "A pinned file is gone."
        "restore the file, or remove its pin"
    InstructionUnpinned "instruction/unpinned" CRITICAL
        "A file matches the key and has no pin."
        "read it, then accept it with `truth pin FILE`, or delete it"
    InstructionUndecided "instruction/undecided" Undecided
        "A folder that could hold a match cannot be listed."
        "make the folder readable, or name it in `ignore`"
    InstructionError "instruction/error" Error
        "The file is there and cannot be read."
        "make it a regular file that this user may read"

    MemoryStale "memory/stale" CRITICAL
        "The path, symbol, flag or command is gone. A warning if an imported document cites it."
        "correct or remove the reference, here and wherever it is cited"
    MemoryUnexpected "memory/unexpected" CRITICAL
        "It exists, and the claim says that it does not."
        "remove it, or drop the claim"
    MemoryOutsideRoot "memory/outside-root" CRITICAL
        "A relative path leaves the project, by `..` or by a link."
        "write it as an absolute path, if that is what is meant"
    MemoryUndecided "memory/undecided" Undecided
        "The search was cut short, or the name may be made at run time."
        "narrow the search with `in` or `ignore`, or claim a name that is written out"
    MemoryError "memory/error" Error
        "A file that would decide the claim cannot be read."
        "mend what is named, or make it readable"

    AgentMismatch "agent/mismatch" CRITICAL
        "The runtime resolves this key to another value."
        "change the layer of its settings that gives the value, or correct the claim"
    AgentError "agent/error" Error
        "The runtime is missing, hangs, dies or cannot load its settings."
        "see that `codex` starts in this folder; where it is not installed, pass `--skip 'agent.*'`"
    BaselineDrift "baseline/drift" CRITICAL
        "What the baseline protects has changed."
        "undo the change, or accept it with `truth verify --update FILE`"
    BaselineError "baseline/error" Error
        "The baseline cannot be read, taken again or compared, or a selector names nothing in it."
        "correct `protect`, bring up what the baseline is of, or take it anew with `truth snapshot -o FILE`"

    RuleInvalid "rule/invalid" Error
        "A script does not compile, or calls a function that does not exist."
        "mend it at the marked place; `truth rule definitions` lists the functions"
    RuleFailed "rule/failed" CRITICAL
        "The script called `fail`, or ended in `false`."
        "make it true again; a rule that calls `fail(message)` can say more"
    RuleTest "rule/test-failed" CRITICAL
        "In `truth rule test`, the rule's findings are not the expected ones."
        "correct the script or `expect`; -v shows what the script printed"
    RuleUndecided "rule/undecided" Undecided
        "The script called `undecided`, or asked for what cannot be seen from here."
        "give the rule what its message lacks, or run truth as a user who can see it"
    RuleError "rule/error" Error
        "The script threw, or passed a limit."
        "mend it at the marked place; `print(x)` and -v show its values"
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
