//! Where a variable is looked up: the shell, a dotenv file, or a running process.

use std::path::PathBuf;

use crate::check::process::Target;
use crate::code::Code;
use crate::finding::{Finding, Plane};
use crate::manifest::{Scope, Setting};
use crate::observe::files::EnvFile;
use crate::observe::{Observations, Pending};
use crate::secret::Secret;
use crate::source::{Location, Span};
use crate::{paths, words};

pub struct Origin {
    kind: OriginKind,
    /// As the manifest writes it.
    name: String,
    pub span: Span,
}

enum OriginKind {
    Shell,
    File(PathBuf),
    Process(Box<Target>),
}

/// What one source holds for a name.
pub struct Value {
    pub secret: Option<Secret>,
    /// Where, in words: "the shell", ".env:3".
    pub place: String,
    pub origin: String,
    pub plane: Plane,
    pub source: &'static str,
    /// The source is a file that is not there.
    absent: bool,
}

/// At least one value, or why the source cannot tell.
pub type Lookup = Result<Vec<Value>, Box<Finding>>;

impl Origin {
    pub fn read(written: &Setting<String>, scope: &Scope) -> Self {
        let kind = match (
            written.get().as_str(),
            written.get().strip_prefix("process:"),
        ) {
            ("shell", _) => OriginKind::Shell,
            (_, Some(name)) => {
                OriginKind::Process(Box::new(Target::of_sibling(name.trim(), scope)))
            }
            (path, None) => OriginKind::File(paths::resolve(&scope.folder, path)),
        };
        Self {
            kind,
            name: written.to_string(),
            span: written.span,
        }
    }

    pub fn defaults(scope: &Scope) -> Vec<Self> {
        let files = scope
            .env_files
            .iter()
            .map(|path| (OriginKind::File(path.clone()), scope.project.name(path)));
        let all = [(OriginKind::Shell, "shell".to_owned())]
            .into_iter()
            .chain(files);
        all.map(|(kind, name)| Self {
            kind,
            name,
            span: Span::NOWHERE,
        })
        .collect()
    }

    pub fn is_shell(&self) -> bool {
        matches!(self.kind, OriginKind::Shell)
    }

    pub fn is_process(&self) -> bool {
        matches!(self.kind, OriginKind::Process(_))
    }

    /// As the only source, in which a file that is not there is an error.
    pub fn look_up(&self, name: &str, seen: &Observations) -> Result<Lookup, Pending> {
        first_hit(std::slice::from_ref(self), name, seen)
    }

    fn values(&self, name: &str, seen: &Observations) -> Result<Lookup, Pending> {
        let value = |secret: Option<&Secret>, place: String, plane, source| Value {
            secret: secret.cloned(),
            place,
            origin: self.name.clone(),
            plane,
            source,
            absent: false,
        };
        Ok(match &self.kind {
            OriginKind::Shell => Ok(vec![value(
                seen.shell.get(name)?.as_ref(),
                "the shell".to_owned(),
                Plane::Live,
                "shell",
            )]),
            OriginKind::File(path) => match seen.env_files.get(path)? {
                EnvFile::Read { values, lines } => {
                    let place = lines
                        .get(name)
                        .map_or(self.name.clone(), |line| format!("{}:{line}", self.name));
                    Ok(vec![value(
                        values.get(name),
                        place,
                        Plane::Declared,
                        "dotenv",
                    )])
                }
                EnvFile::Absent => {
                    let place = format!("{} (no such file)", self.name);
                    Ok(vec![Value {
                        absent: true,
                        ..value(None, place, Plane::Declared, "dotenv")
                    }])
                }
                EnvFile::Broken { why, line } => {
                    let location =
                        line.map(|line| Location::line_of(seen.project.name(path), line));
                    Err(Box::new(Finding {
                        location,
                        ..self.unreadable(why)
                    }))
                }
            },
            OriginKind::Process(target) => match target.environments(seen)? {
                Ok(all) => Ok(all
                    .into_iter()
                    .map(|(place, it)| value(it.get(name), place, Plane::Live, "process"))
                    .collect()),
                Err(blind) => {
                    let question = format!("what `{}` holds", self.name);
                    Err(Box::new(
                        crate::check::blind(&blind, Code::EnvUndecided, Code::EnvError, &question)
                            .at(self.span),
                    ))
                }
            },
        })
    }

    fn unreadable(&self, why: &str) -> Finding {
        Finding::new(
            Code::EnvError,
            format!("cannot read `{}`: {why}", self.name),
        )
        .at(self.span)
        .usual_help()
    }
}

/// The values of the first source that sets the name. Among several sources, a file may be absent.
pub fn first_hit(origins: &[Origin], name: &str, seen: &Observations) -> Result<Lookup, Pending> {
    let mut misses = Vec::new();
    for origin in origins {
        match origin.values(name, seen)? {
            Ok(values) if values.iter().all(|value| value.secret.is_none()) => {
                misses.extend(values.into_iter().take(1))
            }
            decided => return Ok(decided),
        }
    }
    if let Some(origin) = origins
        .first()
        .filter(|_| misses.iter().all(|miss| miss.absent))
    {
        return Ok(Err(Box::new(origin.unreadable("it does not exist"))));
    }
    let place = words::one_of(misses.iter().map(|miss| &miss.place));
    Ok(Ok(misses
        .into_iter()
        .take(1)
        .map(|miss| Value {
            place: place.clone(),
            ..miss
        })
        .collect()))
}
