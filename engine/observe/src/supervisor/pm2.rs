//! pm2, asked over its daemon's socket. Running the `pm2` program would start a daemon.

use std::io::{self, ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use indexmap::IndexSet;
use serde_json::Value;
use truth_model::words;
use truth_syntax::paths;

use super::{
    Closeness, Commands, Lineage, Listing, Lookup, Owner, Query, Service, Startup, State,
    Supervisor, Traits,
};
use crate::host::Process;
use crate::limits::{MANIFEST_LIMIT, OUTPUT_LIMIT, TIMEOUT};
use crate::observed::{ObserveError, Observed};
use crate::source::Pending;
use crate::threads::map_on_threads;
use crate::workspace::Workspace;
use crate::{environment, io_error, os};

const LIST_APPS: [&[u8]; 2] = [
    br#"j:{"type":"call","method":"getMonitorData","args":[{}]}"#,
    b"s:1",
];
const PROTOCOL_VERSION: u8 = 0x10;
const MAX_PARALLEL_DAEMONS: usize = 32;

/// A query's part, like an owner's key, is a daemon's home folder.
pub struct Pm2;

impl Supervisor for Pm2 {
    fn traits(&self) -> Traits {
        Traits {
            noun: "pm2 app",
            ..Traits::PLAIN
        }
    }

    fn list(&self, queries: &[Query]) -> Vec<Listing> {
        map_on_threads(queries, MAX_PARALLEL_DAEMONS, |query| match query {
            Query::Part(home) => list_apps(Path::new(home)),
            Query::All => own_home().map(|home| list_apps(&home)).unwrap_or_default(),
        })
    }

    fn find(&self, name: &str, lookup: Lookup) -> Result<Listing, Pending> {
        let mut homes = Vec::from_iter(own_home());
        let mut found = Listing::default();
        match lookup.processes.get(&())? {
            Observed::Seen(table) => homes.extend(table.named("PM2").filter_map(daemon_home)),
            // Other users' daemons are found only in the process table.
            Observed::Unseen(error) => found.usual_gap = Some(error.clone()),
        }
        let queries: IndexSet<Query> = homes
            .iter()
            .map(|home| Query::Part(paths::with_slashes(&paths::normalize(home))))
            .collect();
        let listings = lookup.listings.get_all(queries)?;
        Ok(listings
            .iter()
            .map(|listing| listing.named(name))
            .fold(found, Listing::merged))
    }

    fn owner_of(&self, lineage: &Lineage) -> Option<(Owner, Closeness)> {
        // The daemon's children are apps even if `truth` runs under the same daemon.
        let ancestors = lineage
            .ancestors
            .iter()
            .copied()
            .chain(lineage.shared_ancestor);
        let mut child = lineage.process;
        for (generations, ancestor) in ancestors.enumerate() {
            if let Some(home) = daemon_home(ancestor) {
                let owner = Owner {
                    startup: Startup::Pm2,
                    key: paths::with_slashes(&home),
                    main_pid: Some(child.pid),
                };
                return Some((owner, Closeness::Descendant(generations)));
            }
            child = ancestor;
        }
        None
    }

    fn is_owner(&self, service: &Service, owner: &Owner) -> bool {
        service.pid == owner.main_pid
    }

    fn service_of(&self, owner: &Owner, lookup: Lookup) -> Result<Listing, Pending> {
        let listing = lookup.listings.get(&Query::Part(owner.key.clone()))?;
        // The app only adds a name to a process that is known to run, so an error does not matter.
        Ok(Listing::of(
            listing.filtered(|app| self.is_owner(app, owner)).services,
        ))
    }
}

fn own_home() -> Option<PathBuf> {
    environment::folder_or_in_home("PM2_HOME", ".pm2")
}

/// The home in a daemon's title, which reads `PM2 v7.0.4: God Daemon (<home>)`.
fn daemon_home(process: &Process) -> Option<PathBuf> {
    let title = process.command.expose().strip_prefix("PM2 v")?;
    let (_, home) = title.split_once("God Daemon (")?;
    Some(home.trim_end().strip_suffix(')').unwrap_or(home).into())
}

fn list_apps(home: &Path) -> Listing {
    let error = match ask_daemon(&home.join("rpc.sock")) {
        Ok(apps) => {
            let daemon = daemon_pid(home);
            return Listing::of(apps.iter().map(|app| service(app, daemon)).collect());
        }
        Err(error) => error,
    };
    let failed = |why: String| Listing::unseen(ObserveError::failed(why));
    match error.kind() {
        _ if io_error::is_absent(&error) => Listing::default(),
        // A daemon that was killed leaves its socket behind.
        ErrorKind::ConnectionRefused | ErrorKind::Unsupported => Listing::default(),
        ErrorKind::PermissionDenied => Listing {
            usual_gap: Some(ObserveError::closed(
                "another user's pm2 is closed to this one",
            )),
            ..Listing::default()
        },
        ErrorKind::WouldBlock | ErrorKind::TimedOut => failed(format!(
            "pm2 gave no answer in {}",
            words::duration(TIMEOUT)
        )),
        _ => failed(format!("pm2 does not answer: {}", io_error::cause(&error))),
    }
}

fn daemon_pid(home: &Path) -> Option<u32> {
    let text = Workspace::disk()
        .read_text(&home.join("pm2.pid"), MANIFEST_LIMIT)
        .ok()?;
    text.trim().parse().ok()
}

/// A message is one byte with the version and the number of parts, then each part after its length.
fn ask_daemon(socket: &Path) -> io::Result<Vec<Value>> {
    let mut request = vec![PROTOCOL_VERSION | LIST_APPS.len() as u8];
    for part in LIST_APPS {
        request.extend((part.len() as u32).to_be_bytes());
        request.extend(part);
    }
    let mut stream = os::connect_local(socket, os::TimeLimits::total(TIMEOUT))?;
    stream.write_all(&request)?;

    let mut head = [0; 5];
    stream.read_exact(&mut head)?;
    let [_version, length @ ..] = head;
    let length = u64::from(u32::from_be_bytes(length));
    let mut first_part = Vec::new();
    stream
        .take(length.min(OUTPUT_LIMIT))
        .read_to_end(&mut first_part)?;
    apps_in(&first_part).ok_or_else(|| io::Error::other("its reply is not a list of apps"))
}

fn apps_in(part: &[u8]) -> Option<Vec<Value>> {
    let reply: Value = serde_json::from_slice(part.strip_prefix(b"j:")?).ok()?;
    reply["args"][0].as_array().cloned()
}

fn service(app: &Value, daemon: Option<u32>) -> Service {
    let settings = &app["pm2_env"];
    let name = app["name"].as_str().unwrap_or_default();
    let quoted_name = words::shell_word(name);
    let started = settings["pm_uptime"].as_u64().map(Duration::from_millis);
    Service {
        startup: Startup::Pm2,
        names: vec![name.to_owned()],
        state: state(settings),
        pid: app["pid"]
            .as_u64()
            .filter(|pid| *pid != 0)
            .map(|pid| pid as u32),
        socket_holder: daemon.filter(|_| settings["exec_mode"] == "cluster_mode"),
        started: started.and_then(|since_epoch| UNIX_EPOCH.checked_add(since_epoch)),
        commands: Commands {
            logs: Some(format!("pm2 logs {quoted_name} --nostream --lines 50")),
            restart: Some(format!("pm2 restart {quoted_name}")),
            ..Commands::default()
        },
        ..Service::default()
    }
}

fn state(settings: &Value) -> State {
    let restarts = settings["restart_time"].as_u64().unwrap_or(0);
    let restarted = format!("restarted {}", words::count(restarts as usize, "time"));
    let cause = match settings["exit_code"].as_i64() {
        Some(code) => format!("exit code {code}; {restarted}"),
        None => restarted,
    };
    match settings["status"].as_str().unwrap_or("unknown") {
        "online" => State::Running,
        "errored" => State::Failed(format!("has errored ({cause})")),
        "waiting restart" => State::Struggling(format!("keeps restarting ({cause})")),
        "launching" => State::Struggling("is still starting".to_owned()),
        other => State::Down(format!("is {other}")),
    }
}
