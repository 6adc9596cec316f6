//! Judging processes against what the caller has observed.

use truth_engine::manifest::edit::quoted_verbatim;
use truth_engine::manifest::{Manifest, Options};
use truth_engine::observe::Observations;
use truth_engine::observe::supervisor::{Service, State};
use truth_engine::run::Run;

use crate::{Report, Startup};

/// A process that should run.
#[derive(Clone, Debug)]
pub struct ExpectedProcess(Service);

/// A process as the caller saw it.
#[derive(Clone, Debug)]
pub struct ObservedProcess(Service);

impl ExpectedProcess {
    /// Run by anything, on any port.
    pub fn new(name: impl Into<String>) -> Self {
        Self(Service {
            names: vec![name.into()],
            ..Service::default()
        })
    }

    /// Who should run it.
    pub fn startup(self, startup: Startup) -> Self {
        Self(Service { startup, ..self.0 })
    }

    /// A port that it should listen on.
    pub fn port(mut self, port: u16) -> Self {
        self.0.ports.push(port);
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

/// Judges as `truth check` would, with no look at the host. The report has one claim for each expected process.
///
/// ```
/// use truth::{ExpectedProcess, ObservedProcess, Startup, judge_processes};
///
/// let expected = [ExpectedProcess::new("api").startup(Startup::Docker).port(3001), ExpectedProcess::new("db")];
/// let report = judge_processes(&expected, &[ObservedProcess::running("api", Startup::Docker).port(3002)]);
/// assert_eq!(report.drift().count(), 2);
/// assert_eq!(report.critical_drift().map(|(claim, _)| &*claim.subject).collect::<Vec<_>>(), ["db"]);
/// assert!(!report.ready_for_diagnosis);
/// ```
pub fn judge_processes(expected: &[ExpectedProcess], observed: &[ObservedProcess]) -> Report {
    let options = Options {
        manifest_text: Some(manifest_of(expected)),
        ..Options::default()
    };
    let mut report = match Manifest::load(&options, &truth_engine::check::kinds()) {
        Ok(manifest) => {
            let seen = Observations::told(
                manifest.project.clone(),
                observed.iter().map(|it| it.0.clone()).collect(),
            );
            Run::default().judge(&manifest, seen, &|_| {})
        }
        Err(refusal) => *refusal,
    };
    // The manifest is no file of the caller's.
    for claim in &mut report.claims {
        claim.location = None;
        claim
            .findings
            .iter_mut()
            .for_each(|finding| finding.location = None);
    }
    report
}

fn manifest_of(expected: &[ExpectedProcess]) -> String {
    let (mut text, mut met) = (String::new(), std::collections::HashSet::new());
    for (
        at,
        ExpectedProcess(Service {
            names,
            startup,
            ports,
            ..
        }),
    ) in expected.iter().enumerate()
    {
        let name = &names[0];
        let key = if met.insert(name) {
            name.clone()
        } else {
            format!("{name}#{at}")
        };
        let (key, subject) = (quoted_verbatim(&key), quoted_verbatim(name));
        text.push_str(&format!(
            "[process.{key}]\nsubject = {subject}\nstartup = \"{startup}\"\n"
        ));
        text.extend((!ports.is_empty()).then(|| format!("port = {ports:?}\n")));
    }
    text
}
