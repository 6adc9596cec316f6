//! The process table, and what can be asked about one process.

use std::collections::{BTreeMap, HashMap};
use std::net::SocketAddr;
use std::time::SystemTime;

use super::{Blind, names};
use crate::paths;
use crate::secret::{Environment, Secret};

/// The kernel cuts a process's name at this length, so one that long may be the start of another.
const SHORT_NAME_LIMIT: usize = 15;

#[derive(Clone, Debug)]
pub struct Process {
    pub pid: u32,
    pub parent: u32,
    /// Every name it goes by, the most telling first.
    pub names: Vec<String>,
    /// The full command line, which may hold a password.
    pub command: Secret,
    pub executable: Option<String>,
    pub started: Option<SystemTime>,
    pub has_terminal: bool,
}

impl Process {
    pub fn new(
        pid: u32,
        parent: u32,
        short_name: &str,
        executable: Option<String>,
        argv: &[String],
    ) -> Self {
        let words: Vec<&str> = match argv {
            // A program that rewrites its title leaves one string.
            [title] if executable.as_ref() != Some(title) => title.split_whitespace().collect(),
            _ => argv.iter().map(String::as_str).collect(),
        };
        let program = words
            .first()
            .map(|word| word.trim_start_matches('-').trim_end_matches(':'));
        let mut names = names::of_script(&words);
        let is_script = !names.is_empty();
        for path in [program, executable.as_deref()].into_iter().flatten() {
            names.extend(
                [
                    paths::file_name(path),
                    paths::file_name(path).trim_end_matches(".exe"),
                    path,
                ]
                .map(str::to_owned),
            );
        }
        let is_cut = short_name.len() == SHORT_NAME_LIMIT
            && (is_script || names.iter().any(|it| it.starts_with(short_name)));
        if !is_cut {
            names.push(short_name.to_owned());
        }
        let names = names
            .into_iter()
            .filter(|name| !name.is_empty())
            .collect::<indexmap::IndexSet<_>>();
        let command = Secret::new(argv.join(" "));
        Self {
            pid,
            parent,
            names: names.into_iter().collect(),
            command,
            executable,
            started: None,
            has_terminal: false,
        }
    }

    pub fn name(&self) -> &str {
        self.names.first().map_or("?", String::as_str)
    }

    pub fn is_any_of(&self, names: &[&str]) -> bool {
        self.names.iter().any(|name| names.contains(&name.as_str()))
    }
}

/// The live processes: no zombies, no kernel threads.
#[derive(Debug, Default)]
pub struct ProcessTable {
    processes: BTreeMap<u32, Process>,
    children: HashMap<u32, Vec<u32>>,
    by_name: HashMap<String, Vec<u32>>,
    /// Other users' processes are hidden.
    pub partial: bool,
}

impl ProcessTable {
    pub fn new(processes: Vec<Process>, partial: bool) -> Self {
        let mut table = Self {
            processes: processes.into_iter().map(|it| (it.pid, it)).collect(),
            partial,
            ..Self::default()
        };
        for process in table.processes.values() {
            table
                .children
                .entry(process.parent)
                .or_default()
                .push(process.pid);
            for name in &process.names {
                table
                    .by_name
                    .entry(name.clone())
                    .or_default()
                    .push(process.pid);
            }
        }
        table
    }

    /// What a `partial` table cannot show.
    pub fn others_are_hidden() -> Blind {
        Blind::Hidden("other users' processes are hidden on this host".to_owned())
    }

    pub fn get(&self, pid: u32) -> Option<&Process> {
        self.processes.get(&pid)
    }

    /// All but `truth` itself, by pid.
    pub fn others(&self) -> impl Iterator<Item = &Process> {
        let own = std::process::id();
        self.processes
            .values()
            .filter(move |process| process.pid != own)
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &Process> + use<'_> {
        let pids = self.by_name.get(name).into_iter().flatten();
        pids.filter(|pid| **pid != std::process::id())
            .filter_map(|pid| self.get(*pid))
    }

    /// The parent, its parent, and so on.
    pub fn ancestors(&self, pid: u32) -> impl Iterator<Item = &Process> {
        // Bounded, as a pid that is reused while the table is read can close a loop.
        std::iter::successors(self.get(pid), |process| self.get(process.parent))
            .skip(1)
            .take(self.processes.len())
    }

    /// These processes and all their descendants.
    pub fn families(&self, roots: impl IntoIterator<Item = u32>) -> Vec<u32> {
        let mut family: indexmap::IndexSet<u32> = roots.into_iter().collect();
        let mut next = 0;
        while let Some(pid) = family.get_index(next) {
            family.extend(self.children.get(pid).into_iter().flatten());
            next += 1;
        }
        family.into_iter().collect()
    }
}

/// What takes a further read, and so is asked only of the processes that matter.
#[derive(Clone, Debug, Default)]
pub struct Details {
    pub uid: Option<u32>,
    pub user: Option<String>,
    pub cgroup: Option<String>,
    /// Its working directory.
    pub folder: Option<std::path::PathBuf>,
    /// It is in another network namespace, whose sockets are not in this host's table.
    pub other_network: bool,
}

impl Details {
    pub fn user_or_uid(&self) -> Option<String> {
        self.user
            .clone()
            .or_else(|| self.uid.map(|uid| uid.to_string()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Transport {
    Tcp,
    Udp,
}

impl Transport {
    pub fn name(self) -> &'static str {
        if self == Self::Tcp { "tcp" } else { "udp" }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Listener {
    pub address: SocketAddr,
    pub inode: u64,
    pub uid: u32,
}

/// The variables among `NAME=value` entries.
pub fn parse_environment<'a>(entries: impl IntoIterator<Item = &'a str>) -> Environment {
    let pairs = entries
        .into_iter()
        .filter_map(|entry| entry.split_once('='));
    pairs
        .map(|(name, value)| (name.to_owned(), Secret::new(value)))
        .collect()
}
