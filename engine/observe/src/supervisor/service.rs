//! What supervisors run, in terms that are the same for all of them.

use std::path::PathBuf;
use std::time::SystemTime;

use truth_model::secret::Environment;

use super::Startup;
use crate::observed::ObserveError;

/// Each text is worded to follow the service's name, as in "exited with code 1".
#[derive(Clone, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Running,
    Down(String),
    /// It should run, and its supervisor has given up on it.
    Failed(String),
    /// It has a process but does not work: it is starting, restarting or failing its health check.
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
    /// Every name that it goes by. Its own name is the first.
    pub names: Vec<String>,
    pub state: State,
    /// It is down because it exited with 0.
    pub has_succeeded: bool,
    pub pid: Option<u32>,
    pub container: Option<Container>,
    /// The cgroup that holds all of its processes.
    pub cgroup: Option<String>,
    /// The ports that its supervisor holds for it.
    pub ports: Vec<u16>,
    /// The ports that exist only inside its container.
    pub inner_ports: Vec<u16>,
    /// Another process whose sockets count as its own, such as pm2's daemon in cluster mode.
    pub socket_holder: Option<u32>,
    pub user: Option<String>,
    pub started: Option<SystemTime>,
    pub image: Option<String>,
    /// Its Compose project, and that project's folder.
    pub project: Option<String>,
    pub project_folder: Option<PathBuf>,
    pub enabled: Option<bool>,
    pub schedule: Option<String>,
    pub commands: Commands,
    /// What brings it back, where that is more than a restart.
    pub remedy: Option<String>,
}

/// Shell commands for a diagnostic's help.
#[derive(Clone, Debug, Default)]
pub struct Commands {
    pub logs: Option<String>,
    pub restart: Option<String>,
    pub enable: Option<String>,
    pub disable: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Container {
    pub id: String,
    /// Its engine's socket. `None` if the engine is reached through its command-line client.
    pub socket: Option<PathBuf>,
}

/// What only a closer look at one container shows.
#[derive(Debug)]
pub struct Inspection {
    pub pid: Option<u32>,
    pub user: String,
    pub started: Option<SystemTime>,
    pub environment: Environment,
    pub shares_host_network: bool,
    /// Such as "killed for lack of memory" and "restarted 4 times".
    pub troubles: Vec<String>,
}

/// A supervisor's answer: the services, and why there may be more.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub services: Vec<Service>,
    /// The supervisor could not be asked. This bears on every claim.
    pub error: Option<ObserveError>,
    /// A gap that is normal on many hosts, such as other users' crontabs or a stopped engine. It
    /// bears only on claims that name this supervisor.
    pub usual_gap: Option<ObserveError>,
}

impl Listing {
    pub fn of(services: Vec<Service>) -> Self {
        Self {
            services,
            ..Self::default()
        }
    }

    pub fn unseen(error: ObserveError) -> Self {
        Self {
            error: Some(error),
            ..Self::default()
        }
    }

    /// The same listing, with only the services that `keep` accepts.
    pub fn filtered(&self, keep: impl Fn(&Service) -> bool) -> Self {
        Self {
            services: self
                .services
                .iter()
                .filter(|service| keep(service))
                .cloned()
                .collect(),
            error: self.error.clone(),
            usual_gap: self.usual_gap.clone(),
        }
    }

    pub fn named(&self, name: &str) -> Self {
        self.filtered(|service| service.names.iter().any(|own| own == name))
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.services.extend(other.services);
        Self {
            services: self.services,
            error: self.error.or(other.error),
            usual_gap: self.usual_gap.or(other.usual_gap),
        }
    }
}
