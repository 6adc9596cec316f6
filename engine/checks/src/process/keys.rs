//! What a process claim can say.

use truth_model::span::Span;
use truth_observe::supervisor::Startup;
use truth_syntax::glob::FileGlob;

use super::Target;
use super::count::Count;
use crate::claim::values::{Port, serde_key_value};
use crate::claim::{About, Declaration, Keys, List, Setting};

pub const ABOUT: About = About {
    table: "What runs: a container, a Compose service, a unit, a pm2 app, a cron job, a program or a script",
    keys: &[
        (
            "startup",
            "Who runs it; \"unknown\", the default, is anyone",
        ),
        ("running", "false: it must not run"),
        (
            "command",
            "A regular expression on the full command line, in place of the name",
        ),
        (
            "port",
            "The ports that it listens on; for a container, the published ones",
        ),
        (
            "count",
            "How many instances run: a number, or `{ min, max }`",
        ),
        ("user", "The name or uid of the user that it runs as"),
        (
            "newer_than",
            "Globs or folders: it started after their last change",
        ),
        ("image", "The container's image"),
        ("project", "The container's Compose project"),
        ("enabled", "Whether the unit starts at boot"),
        ("schedule", "The cron schedule"),
    ],
};

const KEYS_OF_A_RUNNING_PROCESS: &[&str] =
    &["port", "count", "user", "newer_than", "image", "schedule"];

serde_key_value!(Startup);

pub struct ProcessClaim {
    pub target: Target,
    /// The place of `running = false`.
    pub stopped: Option<Span>,
    pub ports: Option<List<Port>>,
    pub count: Option<Setting<Count>>,
    pub user: Option<Setting<String>>,
    pub newer_than: Option<List<FileGlob>>,
    pub image: Option<Setting<String>>,
    pub enabled: Option<Setting<bool>>,
    pub schedule: Option<Setting<String>>,
}

pub fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<ProcessClaim> {
    let scope = declaration.scope;
    let claim = ProcessClaim {
        target: Target::read(keys, declaration.subject.clone(), declaration.hint, scope),
        stopped: keys
            .take::<bool>("running")
            .filter(|running| !running.get())
            .map(|running| running.span),
        ports: keys.non_empty_list("port"),
        count: keys.take("count"),
        user: keys.take("user"),
        newer_than: keys.globs("newer_than", &scope.folder),
        image: keys.take("image"),
        enabled: keys.take("enabled"),
        schedule: keys.take("schedule"),
    };
    if claim.stopped.is_some() && !declaration.is_imported() {
        keys.refuse("`running = false`", KEYS_OF_A_RUNNING_PROCESS);
    }
    Some(claim)
}
