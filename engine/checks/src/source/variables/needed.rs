//! A variable that the code cannot do without is in the example file, and Compose hands it on.

use std::collections::{BTreeMap, HashSet};

use indexmap::IndexMap;
use truth_code::facts::Variable;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::Judgement;
use truth_model::source_map::SourceFile;
use truth_model::span::Span;
use truth_observe::workspace::Project;
use truth_observe::{ObserveError, Pending, ask_all};
use truth_syntax::dotenv::is_named_as_example;
use truth_syntax::paths;
use truth_syntax::text::whole_matches;

use super::successor::is_slip;
use super::{Reads, UNSEEN, draft, is_in};
use crate::claim::{Check, Context, Draft};
use crate::references::{Fit, Look, Resolution, View};
use crate::source::held_at_any_time;

/// A project that has gone without a variable for so many commits shows that it can.
const SETTLED_COMMITS: usize = 16;

/// The claim that a file has a variable. Today's files decided that as they were loaded.
struct NeededClaim {
    lack: Option<Finding>,
    read: Variable,
    /// The program that the file is for cannot start without it.
    stops_start: bool,
    /// The files that should have it, from the root.
    declaring: Vec<String>,
}

impl Check for NeededClaim {
    fn is_static(&self) -> bool {
        true
    }

    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        if self.lack.is_none() || self.stops_start {
            return Ok(Judgement::of(self.lack.clone()));
        }
        let today = View::of_today(context, &self.read.place.file)?;
        let (lacked, gaps) = held_at_any_time(&|view| self.was_lacking(view, &today), &today)?;
        Ok(match ObserveError::worst(gaps) {
            _ if lacked.len() >= SETTLED_COMMITS => {
                Judgement::no_claim("the project has long gone without it")
            }
            Some(gap) if gap.is_failure() || gap.lacks_history() => UNSEEN
                .finding(
                    &gap,
                    &format!("whether `{}` is newly needed", self.read.name),
                )
                .into(),
            _ => Judgement::of(self.lack.clone()),
        })
    }
}

impl NeededClaim {
    /// Found, if the code had the name at that commit, and the files that should have it had it no more
    /// often than today. A Compose file may have it for another service.
    fn was_lacking(&self, then: &View, today: &View) -> Look<Resolution> {
        let Variable { name, place, .. } = &self.read;
        let declaring = self
            .declaring
            .iter()
            .flat_map(|file| [then.text(file), today.text(file)]);
        // A file that has moved does not make its variables new.
        let readers = match then.has(&place.file) {
            true => vec![place.file.as_str()],
            false => then.with_tail(paths::file_name(&place.file)),
        };
        let texts = ask_all(readers.iter().map(|file| then.text(file)).chain(declaring))?;
        let count = |text: Option<&str>| whole_matches(text.unwrap_or_default(), name).count();
        let counts = Vec::from_iter(texts.into_iter().map(count));
        let (reads, declared) = counts.split_at(readers.len());
        let is_lacking = reads.iter().any(|count| *count > 0)
            && declared.chunks(2).all(|pair| pair[0] <= pair[1]);
        Ok(Resolution::among(
            is_lacking.then_some(place.file.as_str()),
            Fit::Likely,
        ))
    }
}

/// The names in each example file, commented out or not, by its path from the root.
#[derive(Default)]
pub struct Examples(pub BTreeMap<String, HashSet<String>>);

impl Examples {
    /// Those in the folders above a file, the nearest first.
    fn above<'e>(
        &'e self,
        file: &'e str,
    ) -> impl Iterator<Item = (&'e String, &'e HashSet<String>)> {
        paths::folders_above(file).flat_map(|folder| {
            self.0
                .iter()
                .filter(move |(example, _)| paths::parent(example) == folder)
        })
    }

    /// The one that should have the variables of a file. An example outside its package counts only
    /// if it has some of that package's variables.
    pub fn of<'e>(&'e self, file: &'e str, reads: &Reads) -> Option<&'e String> {
        let package = reads.package_of(file);
        let has_some = |names: &HashSet<String>| {
            names
                .iter()
                .flat_map(|name| reads.named(name))
                .any(|read| reads.package_of(&read.place.file) == package)
        };
        // One such as `.env.test` has only what differs.
        let is_whole = |example: &str| {
            paths::file_name(example) == ".env"
                || (is_named_as_example(example)
                    && !example.contains(".test")
                    && !example.contains(".e2e"))
        };
        let mut own = self.above(file).filter(|(example, names)| {
            is_whole(example) && (is_in(package, example) || has_some(names))
        });
        let nearest = own.next()?;
        let beside =
            own.take_while(|(example, _)| paths::parent(example) == paths::parent(nearest.0));
        Some(
            beside
                .chain([nearest])
                .max_by_key(|(_, names)| names.len())?
                .0,
        )
    }
}

/// `in_file` are the required reads in one file, whose example file that is.
pub fn undeclared(
    in_file: &[&Variable],
    source: &SourceFile,
    example: &str,
    examples: &Examples,
    reads: &Reads,
    project: &Project,
) -> Vec<Draft> {
    let mut by_name = IndexMap::new();
    for read in in_file {
        by_name.entry(read.name.as_str()).or_insert(*read);
    }
    let claim = |(name, read): (&str, &Variable)| {
        let span = Span::new(read.place.start, read.place.end).shifted(source.base);
        let has_it = |declared: &String| {
            declared.eq_ignore_ascii_case(name)
                || (read.may_have_prefix && declared.ends_with(&format!("_{name}")))
        };
        let is_declared = examples
            .above(&read.place.file)
            .any(|(_, names)| names.contains(name) || names.iter().any(has_it));
        let finding = || {
            let shown = project.name_from_root(example);
            let slip = examples.0[example]
                .iter()
                .filter(|declared| {
                    is_slip(declared, name) && reads.named(declared).next().is_none()
                })
                .min();
            Finding::new(
                Code::EnvUndeclared,
                format!("the code cannot do without `{name}`, and `{shown}` does not have it"),
            )
            .label("required here")
            .help(match slip {
                Some(slip) => format!("`{shown}` has `{slip}`; correct one of the two"),
                None => format!("add `{name}=` to `{shown}`, or give it a default"),
            })
        };
        draft(
            &source.name,
            name,
            "declared",
            span,
            NeededClaim {
                lack: (!is_declared).then(finding),
                // An example for many packages need not be for each of them.
                stops_start: read.is_at_start
                    && !read.is_only_asserted
                    && is_in(reads.package_of(&read.place.file), example),
                read: read.clone(),
                declaring: examples
                    .above(&read.place.file)
                    .map(|(file, _)| file.clone())
                    .collect(),
            },
        )
    };
    by_name.into_iter().map(claim).collect()
}

/// A Compose service that is built from a folder of the project. Paths are from the root.
pub struct Service<'a> {
    pub name: &'a str,
    /// The name of its Compose file, its place there, and that file's path.
    pub file: &'a str,
    pub span: Span,
    pub path: &'a str,
    pub context: &'a str,
    pub dockerfile: &'a str,
    pub dockerfile_text: &'a str,
    /// Its `environment`, and the arguments of its build.
    pub given: HashSet<&'a str>,
    /// The texts of the other Compose files beside it that have this service.
    pub overlays: Vec<&'a str>,
    /// It has its own command, or builds one stage of its Dockerfile.
    pub may_run_other_program: bool,
}

impl Service<'_> {
    /// A context may hold several packages. The Dockerfile's folder, or the variables that the
    /// service gets, show which it runs.
    fn runs(&self, package: &str, reads: &Reads) -> bool {
        let is_in_package = |read: &Variable| {
            is_in(self.context, &read.place.file) && reads.package_of(&read.place.file) == package
        };
        let gets = self
            .given
            .iter()
            .filter(|name| reads.named(name).any(is_in_package))
            .count();
        let own = reads.package_of(self.dockerfile);
        match package == own {
            // One that gets none of them is set up in some other way.
            true => gets > 0,
            false => {
                gets > 1
                    && is_in(own, package)
                    && self.dockerfile_text.contains(paths::file_name(package))
                    && 2 * gets > self.given.len()
            }
        }
    }
}

pub fn not_passed(service: &Service, reads: &Reads, project: &Project) -> Vec<Draft> {
    let mut runs = IndexMap::new();
    let mut by_name = IndexMap::new();
    for read in reads
        .required()
        .filter(|read| read.is_at_start && is_in(service.context, &read.place.file))
    {
        let package = reads.package_of(&read.place.file);
        if *runs
            .entry(package)
            .or_insert_with(|| service.runs(package, reads))
        {
            by_name.entry(read.name.as_str()).or_insert(read);
        }
    }
    let claim = |(name, read): (&str, &Variable)| {
        let has_it = |given: &&str| {
            given.eq_ignore_ascii_case(name)
                || (read.may_have_prefix && given.ends_with(&format!("_{name}")))
        };
        let is_named_in = |text: &str| whole_matches(text, name).next().is_some();
        let is_passed = service.given.iter().any(has_it)
            || is_named_in(service.dockerfile_text)
            || (!service.overlays.is_empty() && service.overlays.iter().copied().all(is_named_in));
        let finding = || {
            let slip = service
                .given
                .iter()
                .filter(|given| is_slip(given, name) && reads.named(given).next().is_none())
                .min();
            let place = format!(
                "{}:{}",
                project.name_from_root(&read.place.file),
                read.place.line
            );
            Finding::new(
                Code::EnvNotPassed,
                format!(
                    "the service `{}` does not get `{name}`, which {place} cannot do without",
                    service.name
                ),
            )
            .label(format!("no `{name}`"))
            .help(match slip {
                Some(slip) => format!("it gets `{slip}`; correct one of the two"),
                None => format!("add `{name}: ${{{name}}}` to its `environment`"),
            })
        };
        draft(
            service.file,
            name,
            &format!("passed-to.{}", service.name),
            service.span,
            NeededClaim {
                lack: (!is_passed).then(finding),
                stops_start: !read.is_only_asserted && !service.may_run_other_program,
                read: read.clone(),
                declaring: vec![service.path.to_owned()],
            },
        )
    };
    by_name.into_iter().map(claim).collect()
}
