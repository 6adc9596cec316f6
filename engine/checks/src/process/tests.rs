//! Process claims, judged on hosts that are made up.

use std::net::SocketAddr;

use truth_model::judgement::Judgement;
use truth_observe::host::{Listener, Process, ProcessDetails, ProcessTable, Transport};
use truth_observe::supervisor::{self, Container, Listing, Query, Service, Startup, State};
use truth_observe::{Observations, ObserveError, Observed};

use crate::testing;

/// Above every real pid, so that none is taken for `truth` itself.
const FIRST_PID: u32 = 5_000_000;
const INIT: u32 = 1;
const CONTAINER_ID: &str = "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef";

#[derive(Clone, Default)]
struct FakeProcess {
    command: &'static str,
    /// A position in `FakeHost::processes`. Without one, its parent is init.
    parent: Option<u32>,
    cgroup: String,
    user: &'static str,
    port: Option<u16>,
    hides_sockets: bool,
}

#[derive(Clone, Default)]
struct FakeHost {
    processes: Vec<FakeProcess>,
    hides_other_users: bool,
    services: Vec<Service>,
    docker_error: Option<ObserveError>,
}

fn running(command: &'static str) -> FakeProcess {
    FakeProcess {
        command,
        user: "app",
        ..FakeProcess::default()
    }
}

fn child_of(parent: u32, command: &'static str) -> FakeProcess {
    FakeProcess {
        parent: Some(parent),
        ..running(command)
    }
}

fn listening(command: &'static str, port: u16) -> FakeProcess {
    FakeProcess {
        port: Some(port),
        ..running(command)
    }
}

fn in_cgroup(cgroup: &str, command: &'static str) -> FakeProcess {
    FakeProcess {
        cgroup: cgroup.to_owned(),
        ..running(command)
    }
}

fn host(processes: impl Into<Vec<FakeProcess>>) -> FakeHost {
    FakeHost {
        processes: processes.into(),
        ..FakeHost::default()
    }
}

fn service(startup: Startup, name: &str) -> Service {
    Service {
        startup,
        names: vec![name.to_owned()],
        ..Service::default()
    }
}

fn container(names: &[&str], project: &str) -> Service {
    Service {
        startup: Startup::Docker,
        names: names.iter().map(|name| name.to_string()).collect(),
        container: Some(Container {
            id: CONTAINER_ID.to_owned(),
            socket: None,
        }),
        project: Some(project.to_owned()),
        project_folder: Some(format!("/{project}").into()),
        ..Service::default()
    }
}

impl FakeHost {
    fn with(mut self, service: Service) -> Self {
        self.services.push(service);
        self
    }

    fn pids(&self) -> impl Iterator<Item = (u32, &FakeProcess)> {
        (FIRST_PID..).zip(&self.processes)
    }

    fn process(&self, pid: u32) -> FakeProcess {
        let found = self.pids().find(|(own, _)| *own == pid);
        found
            .map(|(_, process)| process.clone())
            .unwrap_or_default()
    }

    fn table(&self) -> ProcessTable {
        let processes = self.pids().map(|(pid, fake)| {
            let words: Vec<String> = fake.command.split(' ').map(str::to_owned).collect();
            let parent = fake.parent.map_or(INIT, |position| FIRST_PID + position);
            Process::new(pid, parent, "", None, &words)
        });
        ProcessTable::new(processes.collect(), self.hides_other_users)
    }

    fn details(&self, pid: u32) -> ProcessDetails {
        let process = self.process(pid);
        ProcessDetails {
            user: Some(process.user.to_owned()),
            cgroup: Some(process.cgroup),
            ..ProcessDetails::default()
        }
    }

    /// Each process has one socket, whose inode is its pid.
    fn sockets(&self, pid: u32) -> Observed<Vec<u64>> {
        if self.process(pid).hides_sockets {
            return Observed::Unseen(ObserveError::unavailable("permission denied"));
        }
        Observed::Seen(vec![pid.into()])
    }

    fn listeners(&self, transport: Transport) -> Vec<Listener> {
        let listener = |(pid, process): (u32, &FakeProcess)| {
            let address = SocketAddr::from(([127, 0, 0, 1], process.port?));
            Some(Listener {
                address,
                inode: pid.into(),
                uid: 0,
            })
        };
        self.pids()
            .filter(|_| transport == Transport::Tcp)
            .filter_map(listener)
            .collect()
    }

    fn listing(&self, startup: Startup, query: &Query) -> Listing {
        if let (Startup::Docker, Some(error)) = (startup, &self.docker_error) {
            return Listing::unseen(error.clone());
        }
        let all = Listing::of(self.services.clone()).filtered(|service| service.startup == startup);
        match (startup, query) {
            (Startup::Systemd, Query::Part(name)) => all.named(name),
            _ => all,
        }
    }

    fn answer(&self, observations: &mut Observations) -> bool {
        let host = &mut observations.host;
        let mut answered = host
            .processes
            .answer_with(|()| Observed::Seen(self.table()));
        answered |= host.details.answer_with(|pid| self.details(*pid));
        answered |= host.sockets.answer_with(|pid| self.sockets(*pid));
        answered |= host
            .listeners
            .answer_with(|transport| Observed::Seen(self.listeners(*transport)));
        answered |= observations
            .files
            .paths
            .answer_with(|_| Observed::Seen(None));
        for startup in supervisor::all() {
            let sources = observations.supervisors.sources_mut(startup);
            answered |= sources
                .listings
                .answer_with(|query| self.listing(startup, query));
            answered |= sources
                .inspections
                .answer_with(|_| Observed::Unseen(ObserveError::failed("not inspected")));
        }
        answered
    }

    fn judge(&self, name: &str, keys: &str) -> Judgement {
        let scope = testing::scope_with_files(&[]);
        let claim = testing::claim(&super::kind(), name, keys, &scope);
        testing::judge(&claim, &scope, |observations| self.answer(observations))
    }
}

/// Each row has the keys of `[process.api]`, a host, and the code that is expected, if any.
fn assert_rows(rows: &[(&str, &str, FakeHost, Option<&str>)]) {
    for (behaviour, keys, host, expected) in rows {
        let judgement = host.judge("api", keys);
        assert_eq!(
            testing::codes(&judgement),
            expected.as_slice(),
            "{behaviour}: {:#?}",
            judgement.findings
        );
    }
}

const HOLDS: Option<&str> = None;
const NOT_RUNNING: Option<&str> = Some("process/not-running");
const UNDECIDED: Option<&str> = Some("process/undecided");
const WRONG_STARTUP: Option<&str> = Some("process/startup");
const WRONG_COUNT: Option<&str> = Some("process/count");
const WRONG_PORT: Option<&str> = Some("process/port");

#[test]
#[rustfmt::skip]
fn a_name_matches_a_program_or_a_script_and_nothing_that_only_mentions_it() {
    assert_rows(&[
        ("the program", "", host([running("/usr/bin/api --fast")]), HOLDS),
        ("a script", "", host([running("python3 /srv/api.py")]), HOLDS),
        ("an editor's argument", "", host([running("vim api")]), NOT_RUNNING),
        ("a longer name", "", host([running("api-gateway")]), NOT_RUNNING),
        ("an empty host", "", host([]), NOT_RUNNING),
        ("a command line", "command = 'serve +--fast'", host([running("x serve --fast")]), HOLDS),
        ("a command, not the name", "command = 'serve'", host([running("api")]), NOT_RUNNING),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_process_belongs_to_its_closest_supervisor() {
    let unit = "0::/system.slice/shop.service";
    let in_container = format!("0::/system.slice/docker-{CONTAINER_ID}.scope");
    let pm2 = "PM2 v7.0.4: God Daemon (/home/a/.pm2)";
    let under_pm2_in_unit = || host([in_cgroup(unit, pm2), FakeProcess { parent: Some(0), ..in_cgroup(unit, "api") }]);
    assert_rows(&[
        ("by hand", "startup = 'manual'", host([running("api")]), HOLDS),
        ("by hand, not a unit", "startup = 'systemd'", host([running("api")]), WRONG_STARTUP),
        ("in a unit", "startup = 'systemd'", host([in_cgroup(unit, "api")]), HOLDS),
        ("in a login session", "startup = 'manual'", host([in_cgroup("0::/system.slice/ssh.service", "api")]), HOLDS),
        ("in a container", "startup = 'docker'", host([in_cgroup(&in_container, "api")]), HOLDS),
        ("under cron", "startup = 'cron'", host([running("cron"), child_of(0, "api")]), HOLDS),
        ("under pm2 in a unit", "startup = 'pm2'", under_pm2_in_unit(), HOLDS),
        ("not the unit above pm2", "startup = 'systemd'", under_pm2_in_unit(), WRONG_STARTUP),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_service_is_judged_by_what_its_supervisor_says() {
    let unit = |state| host([]).with(Service { state, ..service(Startup::Systemd, "api") });
    let job = || service(Startup::Cron, "api");
    assert_rows(&[
        ("active", "", unit(State::Running), HOLDS),
        ("stopped", "", unit(State::Down("is inactive".into())), NOT_RUNNING),
        ("failed", "", unit(State::Failed("has failed".into())), Some("process/unhealthy")),
        ("restarting", "", unit(State::Struggling("is restarting".into())), Some("process/unhealthy")),
        ("stopped, as claimed", "running = false", unit(State::Down("is inactive".into())), HOLDS),
        ("active, against the claim", "running = false", unit(State::Running), Some("process/unexpected")),
        ("scheduled", "", host([running("cron")]).with(job()), HOLDS),
        ("scheduled with no daemon", "", host([]).with(job()), NOT_RUNNING),
    ]);
}

#[test]
#[rustfmt::skip]
fn workers_count_with_the_process_that_forked_them() {
    let with_workers = || host([FakeProcess { user: "root", ..running("api") }, child_of(0, "api"), child_of(0, "api")]);
    let two_copies = || host([running("api"), running("api")]);
    assert_rows(&[
        ("a master is one", "count = 1", with_workers(), HOLDS),
        ("its workers are not more", "count = 3", with_workers(), WRONG_COUNT),
        ("two copies", "count = 2", two_copies(), HOLDS),
        ("one too many", "count = { max = 1 }", two_copies(), WRONG_COUNT),
        ("the workers' user", "user = 'app'", with_workers(), HOLDS),
        ("the master's user", "user = '0'", with_workers(), HOLDS),
        ("nobody's user", "user = 'www'", with_workers(), Some("process/user")),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_port_must_be_held_by_the_process_or_its_children() {
    let hidden = |process| FakeProcess { hides_sockets: true, ..process };
    assert_rows(&[
        ("its own", "port = 80", host([listening("api", 80)]), HOLDS),
        ("its child's", "port = 80", host([running("api"), FakeProcess { parent: Some(0), ..listening("node", 80) }]), HOLDS),
        ("another port", "port = 80", host([listening("api", 81)]), WRONG_PORT),
        ("another's port", "port = 80", host([running("api"), listening("old", 80)]), WRONG_PORT),
        ("open, with hidden sockets", "port = 80", host([hidden(listening("api", 80))]), UNDECIDED),
        ("closed, with hidden sockets", "port = 80", host([hidden(running("api"))]), WRONG_PORT),
    ]);
}

#[test]
fn the_help_names_who_holds_the_port() {
    let judgement = host([running("api"), listening("old-api", 80)]).judge("api", "port = 80");
    let expected = format!("80 is held by `old-api` (pid {})", FIRST_PID + 1);
    assert_eq!(judgement.findings[0].help, Some(expected));
}

#[test]
#[rustfmt::skip]
fn what_cannot_be_seen_is_never_absent() {
    let hiding = |host| FakeHost { hides_other_users: true, ..host };
    let docker_down = |host| FakeHost { docker_error: Some(ObserveError::failed("no answer")), ..host };
    assert_rows(&[
        ("hidden users", "", hiding(host([])), UNDECIDED),
        ("hidden users, and must not run", "running = false", hiding(host([])), UNDECIDED),
        ("hidden users, but seen", "", hiding(host([running("api")])), HOLDS),
        ("hidden users, and a limit", "count = 1", hiding(host([running("api")])), UNDECIDED),
        ("a failed engine", "", docker_down(host([])), Some("process/error")),
        ("a failed engine, but seen", "", docker_down(host([running("api")])), HOLDS),
        ("a failed engine that is not claimed", "startup = 'systemd'", docker_down(host([])), NOT_RUNNING),
    ]);
}

#[test]
#[rustfmt::skip]
fn another_compose_projects_service_does_not_count() {
    let own_database = || host([]).with(container(&["project-db-1", "db"], "project"));
    let other_api = |project| container(&["other-api-1", "api"], project);
    assert_rows(&[
        ("own service", "", own_database().with(container(&["project-api-1", "api"], "project")), HOLDS),
        ("only another project's", "", own_database().with(other_api("other")), NOT_RUNNING),
        ("that project, by name", "project = 'other'", own_database().with(other_api("other")), HOLDS),
        ("no project of its own", "", host([]).with(other_api("other")), HOLDS),
        ("two other projects", "", host([]).with(other_api("one")).with(other_api("two")), UNDECIDED),
    ]);
}
