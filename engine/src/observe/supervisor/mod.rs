//! What keeps processes running. Each supervisor is one file, and all describe what they run as a `Service`.

pub mod cron;
pub mod docker;
pub mod pm2;
pub mod systemd;

use std::path::PathBuf;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::source::Job;
use super::{Look, Source};

/// Who runs a process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Startup {
    Systemd,
    Docker,
    Pm2,
    Cron,
    /// None of the supervisors.
    Manual,
    /// In a claim, any.
    #[default]
    Unknown,
}

impl std::fmt::Display for Startup {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Running,
    /// Each with words that follow the service's name: "exited with code 1".
    Down(String),
    /// It should run, and its supervisor has given up on it.
    Failed(String),
    /// It has a process, and does not work: it is starting, restarting or failing its health check.
    Struggling(String),
}

impl State {
    pub fn is_unhealthy(&self) -> bool {
        matches!(self, Self::Failed(_) | Self::Struggling(_))
    }
}

/// A container, a unit, a pm2 instance or a cron job.
#[derive(Clone, Debug, Default)]
pub struct Service {
    pub startup: Startup,
    /// Every name it goes by; its own is the first.
    pub names: Vec<String>,
    pub state: State,
    /// A container's id, or a unit's cgroup.
    pub id: String,
    pub pid: Option<u32>,
    /// The ports that its supervisor holds for it, and those that only exist inside it.
    pub ports: Vec<u16>,
    pub inner_ports: Vec<u16>,
    /// A process whose sockets count as its own: pm2's daemon, in cluster mode.
    pub socket_holder: Option<u32>,
    pub user: Option<String>,
    pub started: Option<SystemTime>,
    pub image: Option<String>,
    pub project: Option<String>,
    pub project_folder: Option<PathBuf>,
    pub enabled: Option<bool>,
    pub schedule: Option<String>,
    /// The commands that show its log and that start it anew.
    pub logs: Option<String>,
    pub restart: Option<String>,
}

#[derive(Default)]
pub struct Supervisors {
    pub containers: Source<(), Look<docker::Containers>>,
    /// By engine and container id.
    pub inspections: Source<(docker::Engine, String), Look<docker::Inspection>>,
    /// By the name that a claim gives.
    pub units: Source<String, Look<Vec<Service>>>,
    /// By pm2's home folder.
    pub pm2_apps: Source<PathBuf, Look<Vec<Service>>>,
    pub cron_jobs: Source<(), cron::Jobs>,
}

impl Supervisors {
    pub(super) fn jobs(&mut self) -> [Option<Job<'_>>; 5] {
        [
            self.containers.each_waiting(|()| docker::containers()),
            self.inspections
                .each_waiting(|(engine, id)| engine.inspect(id)),
            self.units.job(systemd::units),
            self.pm2_apps.each_waiting(|home| pm2::apps(home)),
            self.cron_jobs.each_waiting(|()| cron::jobs()),
        ]
    }
}

fn is_installed(program: &str) -> bool {
    let (folders, file) = (
        std::env::var_os("PATH").unwrap_or_default(),
        [program, std::env::consts::EXE_SUFFIX].concat(),
    );
    std::env::split_paths(&folders).any(|folder| folder.join(&file).is_file())
}
