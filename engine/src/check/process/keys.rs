//! What a process claim can say.

use serde::de::{Deserialize, Deserializer, Error};
use serde_json::json;

use super::target::Target;
use crate::claim::About;
use crate::manifest::values::Port;
use crate::manifest::{Entry, Keys, List, Setting, Shape};
use crate::observe::supervisor::Startup;
use crate::paths::FileGlob;
use crate::source::Span;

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

pub struct ProcessClaim {
    pub(super) target: Target,
    /// The place of `running = false`.
    pub(super) stopped: Option<Span>,
    pub(super) ports: Option<List<Port>>,
    pub(super) count: Option<Setting<Count>>,
    pub(super) user: Option<Setting<String>>,
    pub(super) newer_than: Option<List<FileGlob>>,
    pub(super) image: Option<Setting<String>>,
    pub(super) enabled: Option<Setting<bool>>,
    pub(super) schedule: Option<Setting<String>>,
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<ProcessClaim> {
    let claim = ProcessClaim {
        target: Target::read(keys, entry.subject.clone(), entry.hint, entry.scope),
        stopped: keys
            .take::<bool>("running")
            .filter(|running| !running.get())
            .map(|running| running.span),
        ports: keys.some("port"),
        count: keys.take("count"),
        user: keys.take("user"),
        newer_than: keys.globs("newer_than", &entry.scope.folder),
        image: keys.take("image"),
        enabled: keys.take("enabled"),
        schedule: keys.take("schedule"),
    };
    if claim.stopped.is_some() && !entry.imported {
        keys.refuse(
            "`running = false`",
            &["port", "count", "user", "newer_than", "image", "schedule"],
        );
    }
    Some(claim)
}

impl Shape for Startup {}

#[derive(Clone, Copy)]
pub struct Count {
    min: u32,
    max: u32,
}

impl Count {
    pub fn is_more_than(self, found: usize) -> bool {
        self.min as usize > found
    }

    pub fn is_less_than(self, found: usize) -> bool {
        (self.max as usize) < found
    }

    pub fn has_limit(self) -> bool {
        self.max != u32::MAX
    }
}

impl<'de> Deserialize<'de> for Count {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(serde::Deserialize)]
        #[serde(untagged, deny_unknown_fields)]
        enum Written {
            Exact(Number),
            Range {
                min: Option<Number>,
                max: Option<Number>,
            },
        }

        /// What comes from the environment is text.
        #[derive(serde::Deserialize)]
        #[serde(untagged)]
        enum Number {
            Plain(u32),
            Text(String),
        }
        let read = |number: Number| match number {
            Number::Plain(number) => Some(number),
            Number::Text(text) => text.trim().parse().ok(),
        };
        let bounds = Written::deserialize(deserializer)
            .ok()
            .and_then(|written| match written {
                Written::Exact(exact) => read(exact).map(|exact| (exact, exact)),
                Written::Range {
                    min: None,
                    max: None,
                } => None,
                Written::Range { min, max } => min
                    .map_or(Some(0), read)
                    .zip(max.map_or(Some(u32::MAX), read)),
            });
        let expected = "a number above 0, or `{ min, max }` with min <= max\nfor none, write `running = false`";
        let count = bounds
            .filter(|(min, max)| min <= max && *max > 0)
            .map(|(min, max)| Self { min, max });
        count.ok_or_else(|| D::Error::custom(expected))
    }
}

impl Shape for Count {
    fn schema() -> serde_json::Value {
        let bounds =
            json!({ "min": { "description": "The fewest" }, "max": { "description": "The most" } });
        json!({ "type": ["integer", "object"], "properties": bounds, "additionalProperties": false })
    }
}

impl std::fmt::Display for Count {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Self { min, max } if min == max => write!(f, "{min}"),
            Self { min, max: u32::MAX } => write!(f, "at least {min}"),
            Self { min: 0, max } => write!(f, "at most {max}"),
            Self { min, max } => write!(f, "{min} to {max}"),
        }
    }
}
