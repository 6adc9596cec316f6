//! Asking one of systemd's managers, through `systemctl show`.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use truth_model::words;

use super::unit::Unit;
use crate::environment;
use crate::observed::ObserveError;
use crate::os::child;
use crate::supervisor::Commands;

#[derive(Clone, Copy, PartialEq)]
pub enum Manager {
    System,
    User,
}

impl Manager {
    /// The managers that run on this host for this user.
    pub fn running() -> Vec<Self> {
        let mut managers = Vec::new();
        if Path::new("/run/systemd/system").is_dir() {
            managers.push(Self::System);
        }
        let runtime_folder = environment::path_setting("XDG_RUNTIME_DIR");
        if runtime_folder.is_some_and(|folder| folder.join("systemd/private").exists()) {
            managers.push(Self::User);
        }
        managers
    }

    /// The units that exist among these names and patterns, each once.
    pub fn show<'a>(
        self,
        properties: &[&str],
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<Vec<Unit>, ObserveError> {
        let flag = match self {
            Self::System => "--system",
            Self::User => "--user",
        };
        let mut command = Command::new("systemctl");
        command
            .args([
                flag,
                "show",
                "--no-pager",
                "-p",
                &properties.join(","),
                "--",
            ])
            .args(names);
        let output = child::run(&mut command)
            .map_err(|error| ObserveError::failed(format!("systemd does not answer: {error}")))?;

        let text = String::from_utf8_lossy(&output);
        let mut units: Vec<Unit> = text
            .split("\n\n")
            .map(|block| Unit::parse(block, self))
            .collect();
        let mut ids = HashSet::new();
        units.retain(|unit| unit.exists() && ids.insert(unit.id().to_owned()));
        Ok(units)
    }

    pub fn commands(self, unit: &str) -> Commands {
        let flag = if self == Self::User { " --user" } else { "" };
        let unit = words::shell_word(unit);
        let systemctl = |verb: &str| Some(format!("systemctl{flag} {verb} {unit}"));
        Commands {
            logs: Some(format!("journalctl{flag} -n 50 -u {unit}")),
            restart: systemctl("restart"),
            enable: systemctl("enable"),
            disable: systemctl("disable"),
        }
    }
}
