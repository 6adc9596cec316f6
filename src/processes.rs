//! Judging processes against what the caller has observed.

use std::collections::HashSet;

use truth_checks::process::injected;
use truth_load::{Manifest, Options, Run};
use truth_observe::supervisor::{Service, State};
use truth_syntax::edit::quoted_verbatim;

use crate::{Report, Startup};

/// A process that should run.
#[derive(Clone, Debug)]
pub struct ExpectedProcess {
    name: String,
    startup: Startup,
    ports: Vec<u16>,
}

/// A process as the caller saw it.
#[derive(Clone, Debug)]
pub struct ObservedProcess(Service);

impl ExpectedProcess {
    /// Run by anything, on any port.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            startup: Startup::Unknown,
            ports: Vec::new(),
        }
    }

    /// Who should run it.
    pub fn startup(self, startup: Startup) -> Self {
        Self { startup, ..self }
    }

    /// A port that it should listen on.
    pub fn port(mut self, port: u16) -> Self {
        self.ports.push(port);
        self
    }
}

impl ObservedProcess {
    /// Running, on no port. With [`Startup::Unknown`], a claim about who runs it is undecided.
    pub fn running(name: impl Into<String>, startup: Startup) -> Self {
        Self(Service {
            names: vec![name.into()],
            startup,
            ..Service::default()
        })
    }

    /// Known, and not running.
    pub fn stopped(name: impl Into<String>) -> Self {
        Self(Service {
            names: vec![name.into()],
            state: State::Down("is stopped".to_owned()),
            ..Service::default()
        })
    }

    /// A port that it listens on.
    pub fn port(mut self, port: u16) -> Self {
        self.0.ports.push(port);
        self
    }
}

/// Judges as `truth check` would, with no look at the host. The report has one claim for each
/// expected process.
///
/// ```
/// use truth::{ExpectedProcess, ObservedProcess, Startup, judge_processes};
///
/// let api = ExpectedProcess::new("api").startup(Startup::Docker).port(3001);
/// let observed = ObservedProcess::running("api", Startup::Docker).port(3002);
/// let report = judge_processes(&[api, ExpectedProcess::new("db")], &[observed]);
///
/// assert_eq!(report.drift().count(), 2);
/// let critical: Vec<_> = report.critical_drift().map(|(claim, _)| &claim.subject).collect();
/// assert_eq!(critical, ["db"]);
/// assert!(!report.ready_for_diagnosis);
/// ```
pub fn judge_processes(expected: &[ExpectedProcess], observed: &[ObservedProcess]) -> Report {
    let options = Options {
        manifest_text: Some(manifest_of(expected)),
        ..Options::default()
    };
    let services = observed.iter().map(|process| process.0.clone()).collect();
    let mut report = match Manifest::load(&options, &[injected::kind(services)]) {
        Ok(manifest) => Run::default().judge(&manifest, injected::observations(), &|_| {}),
        Err(refusal) => *refusal,
    };
    // The manifest is no file of the caller's.
    for claim in &mut report.claims {
        claim.location = None;
        for finding in &mut claim.findings {
            finding.location = None;
            finding.range = None;
        }
    }
    report
}

fn manifest_of(expected: &[ExpectedProcess]) -> String {
    let mut manifest = String::new();
    let mut names = HashSet::new();
    for (index, process) in expected.iter().enumerate() {
        let ExpectedProcess {
            name,
            startup,
            ports,
        } = process;
        let is_repeated = !names.insert(name);
        let key = if is_repeated {
            format!("{name}#{index}")
        } else {
            name.clone()
        };
        manifest.push_str(&format!("[process.{}]\n", quoted_verbatim(&key)));
        manifest.push_str(&format!("subject = {}\n", quoted_verbatim(name)));
        manifest.push_str(&format!("startup = \"{startup}\"\n"));
        if !ports.is_empty() {
            manifest.push_str(&format!("port = {ports:?}\n"));
        }
    }
    manifest
}
