//! systemd's system and user managers, each asked once for all the units that claims name.

use std::collections::HashMap;
use std::path::Path;
use std::process::Command;

use super::{Service, Startup, State};
use crate::observe::{Blind, Look, child};
use crate::threads::on_threads;
use crate::{settings, wildcard, words};

const PROPERTIES: &str = "Id,Names,LoadState,ActiveState,SubState,Result,UnitFileState,MainPID,ControlGroup,\
                          NRestarts,ExecMainStatus,User,Listen,Type";
const UNIT_TYPES: [&str; 4] = [".service", ".socket", ".timer", ".target"];

struct Unit<'a>(HashMap<&'a str, Vec<&'a str>>);

/// The unit names, or patterns, that a claim's subject can mean.
fn unit_names(subject: &str) -> Vec<String> {
    if !subject
        .chars()
        .all(|char| char.is_ascii_alphanumeric() || ":_.@-\\".contains(char))
        || subject.starts_with(['@', '-'])
        || subject.len() > 200
    {
        return Vec::new();
    }
    let stem = subject.strip_suffix(".service").unwrap_or(subject);
    match stem.strip_suffix('@') {
        _ if UNIT_TYPES[1..]
            .iter()
            .any(|ending| subject.ends_with(ending))
            && !subject.contains("@.") =>
        {
            vec![subject.to_owned()]
        }
        Some(template) => vec![format!("{template}@*.service")],
        None if stem.contains("@.") => Vec::new(),
        None if stem.contains('@') => vec![format!("{stem}.service")],
        None => [".service", ".socket", ".timer", "@*.service"]
            .map(|ending| format!("{stem}{ending}"))
            .to_vec(),
    }
}

/// The commands that show a unit's log and that restart it.
pub fn commands(unit: &str, is_user: bool) -> (Option<String>, Option<String>) {
    let (flag, unit) = (
        if is_user { " --user" } else { "" },
        words::shell_word(unit),
    );
    (
        Some(format!("journalctl{flag} -n 50 -u {unit}")),
        Some(format!("systemctl{flag} restart {unit}")),
    )
}

/// The flags of the managers that run here.
fn managers() -> Vec<&'static str> {
    let user_socket =
        settings::path("XDG_RUNTIME_DIR").map(|folder| folder.join("systemd/private"));
    let managers = [
        (Path::new("/run/systemd/system").is_dir(), "--system"),
        (user_socket.is_some_and(|it| it.exists()), "--user"),
    ];
    managers
        .into_iter()
        .filter(|(runs, _)| *runs)
        .map(|(_, flag)| flag)
        .collect()
}

fn show<'a>(
    manager: &str,
    properties: &str,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<String, String> {
    let output = child::run(
        Command::new("systemctl")
            .args([manager, "show", "--no-pager", "-p", properties, "--"])
            .args(names),
    );
    output
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
        .map_err(|error| format!("systemd does not answer: {error}"))
}

/// These properties of one unit, from the first manager that has it.
pub fn properties(name: &str, wanted: &str) -> Result<HashMap<String, String>, String> {
    let managers = Some(managers())
        .filter(|managers| !managers.is_empty())
        .ok_or("systemd does not run on this host")?;
    for manager in managers {
        if let [unit] = parse(&show(manager, wanted, [name])?).as_slice() {
            return Ok(unit
                .0
                .keys()
                .map(|key| ((*key).to_owned(), unit.get(key).to_owned()))
                .collect());
        }
    }
    Err(format!("systemd has no unit `{name}`"))
}

pub fn units(subjects: &[String]) -> Vec<Look<Vec<Service>>> {
    let names: indexmap::IndexSet<String> = subjects
        .iter()
        .flat_map(|subject| unit_names(subject))
        .collect();
    let managers = if names.is_empty() {
        Vec::new()
    } else {
        managers()
    };
    let shown = on_threads(&managers, 2, |flag| {
        show(flag, PROPERTIES, names.iter().map(String::as_str))
    });
    let parsed: Vec<_> = shown
        .iter()
        .map(|text| text.as_ref().map(|text| parse(text)))
        .collect();
    let answer = |subject: &String| {
        let found = parsed
            .iter()
            .zip(&managers)
            .filter_map(|(units, flag)| Some(services(subject, units.as_ref().ok()?, flag)));
        let found: Vec<_> = found.flatten().collect();
        match parsed.iter().find_map(|units| units.as_ref().err()) {
            Some(why) if !found.iter().any(|service| service.state == State::Running) => {
                Err(Blind::Failed((*why).clone()))
            }
            _ => Ok(found),
        }
    };
    subjects.iter().map(answer).collect()
}

fn parse(text: &str) -> Vec<Unit<'_>> {
    let unit = |block| {
        let mut properties: HashMap<_, Vec<_>> = HashMap::new();
        str::lines(block)
            .filter_map(|line| line.split_once('='))
            .for_each(|(key, value)| properties.entry(key).or_default().push(value));
        Unit(properties)
    };
    let mut units: Vec<Unit> = text.split("\n\n").map(unit).collect();
    let mut ids = std::collections::HashSet::new();
    units.retain(|unit| {
        (unit.get("LoadState") != "not-found" || unit.get("ActiveState") != "inactive")
            && ids.insert(unit.get("Id"))
    });
    units
}

fn services(subject: &str, units: &[Unit], manager: &str) -> Vec<Service> {
    let patterns = unit_names(subject);
    let is_meant = |unit: &&Unit| {
        unit.get("Names")
            .split(' ')
            .any(|name| patterns.iter().any(|it| wildcard::matches(it, name)))
    };
    let (triggers, own): (Vec<&Unit>, Vec<&Unit>) = units
        .iter()
        .filter(is_meant)
        .partition(|unit| unit.is_trigger());
    if own.is_empty() {
        return triggers.iter().map(|unit| unit.service(manager)).collect();
    }
    let with_triggers = |unit: &&Unit| {
        let mut service = unit.service(manager);
        for trigger in triggers
            .iter()
            .map(|trigger| trigger.service(manager))
            .filter(|it| it.state == State::Running)
        {
            // It is started on demand, so having no process is its normal state.
            if matches!(service.state, State::Down(_)) && unit.get("LoadState") == "loaded" {
                service.state = State::Running;
            }
            service.enabled = service.enabled.max(trigger.enabled);
            service.ports.extend(trigger.ports);
        }
        service
    };
    own.iter().map(with_triggers).collect()
}

impl<'a> Unit<'a> {
    fn get(&self, key: &str) -> &'a str {
        self.0
            .get(key)
            .and_then(|values| values.first())
            .copied()
            .unwrap_or_default()
    }

    fn is_trigger(&self) -> bool {
        [".socket", ".timer"]
            .iter()
            .any(|ending| self.get("Id").ends_with(ending))
    }

    fn state(&self) -> State {
        let cause = match self.get("Result") {
            "exit-code" => format!("exit code {}", self.get("ExecMainStatus")),
            "signal" | "core-dump" => format!("signal {}", self.get("ExecMainStatus")),
            "oom-kill" => "killed for lack of memory".to_owned(),
            "success" => "exit code 0".to_owned(),
            other => other.replace('-', " "),
        };
        let restarts = self
            .get("NRestarts")
            .parse()
            .ok()
            .filter(|times| *times > 0);
        let cause = restarts.map_or(cause.clone(), |times| {
            format!("{cause}; restarted {}", words::count(times, "time"))
        });
        match (self.get("ActiveState"), self.get("SubState")) {
            ("active" | "reloading" | "refreshing", _) => State::Running,
            ("failed", _) => State::Failed(format!("has failed ({cause})")),
            ("activating", sub) if sub.starts_with("auto-restart") => {
                State::Struggling(format!("keeps restarting ({cause})"))
            }
            // A one-shot job is "activating" for as long as it runs.
            ("activating", "start") if self.get("Type") == "oneshot" => State::Running,
            ("activating", _) => State::Struggling("is still starting".to_owned()),
            _ if self.get("LoadState") == "masked" => State::Down("is masked".to_owned()),
            (state, _) => State::Down(format!("is {state}")),
        }
    }

    fn service(&self, manager: &str) -> Service {
        let (id, is_user) = (self.get("Id"), manager == "--user");
        let (logs, restart) = commands(id, is_user);
        let listens = self.0.get("Listen").into_iter().flatten();
        let user = Some(self.get("User"))
            .filter(|user| !user.is_empty())
            .or((!is_user).then_some("root"));
        Service {
            startup: Startup::Systemd,
            names: vec![id.to_owned()],
            state: self.state(),
            id: self.get("ControlGroup").to_owned(),
            pid: self.get("MainPID").parse().ok().filter(|pid| *pid != 0),
            ports: listens
                .filter_map(|listen| listen.split(' ').next()?.rsplit(':').next()?.parse().ok())
                .collect(),
            user: user.map(str::to_owned),
            enabled: Some(matches!(
                self.get("UnitFileState"),
                "enabled" | "alias" | "generated"
            )),
            logs,
            restart,
            ..Service::default()
        }
    }
}
