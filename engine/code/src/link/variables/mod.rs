//! The environment variables that code reads, and whether it can do without them.

mod classes;
mod schemas;

use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use super::Linker;
use super::text::{Flat, HOLE};
use super::value::{Arguments, External, Piece, Spot, Value};
use crate::facts::Variable;
use crate::ir::At;

/// The tables that hold the environment, each with whether a missing key is an error.
#[rustfmt::skip]
const TABLES: &[(&str, bool)] = &[
    ("process.env", false), ("import.meta.env", false), ("Bun.env", false), ("globalThis.process.env", false),
    ("$env/dynamic/private.env", false), ("$env/dynamic/public.env", false), ("$_ENV", false),
    ("$env/static/private", true), ("$env/static/public", true), ("os.environ", true),
];
/// The functions that take a name and a default, each with whether they fail if they have neither.
#[rustfmt::skip]
const GETTERS: &[(&str, bool)] = &[
    ("os.getenv", false), ("os.environ.get", false), ("os.Getenv", false), ("os.LookupEnv", false),
    ("Deno.env.get", false), ("env", false), ("getenv", false), ("decouple.config", true), ("environ.Env()", true),
    ("environs.Env()", true),
];

/// The system, a runtime, a host or CI sets these.
#[rustfmt::skip]
const OF_PLATFORMS: &[&str] = &[
    "APPDATA", "CI", "COLORTERM", "COMSPEC", "EDITOR", "FORCE_COLOR", "HOME", "HOSTNAME", "LANG", "LC_*", "LOCALAPPDATA",
    "NO_COLOR", "PATH", "PATHEXT", "PWD", "SHELL", "SYSTEMROOT", "TEMP", "TERM", "TERM_*", "TMP", "TMPDIR", "TZ", "USER",
    "USERNAME", "USERPROFILE", "XDG_*", "NODE_ENV", "NEXT_RUNTIME", "NEXT_PHASE", "npm_*", "DEV", "PROD", "MODE", "SSR",
    "CARGO", "CARGO_*", "OUT_DIR", "TARGET", "VIRTUAL_ENV", "PYTHONPATH", "PYTEST_*", "JEST_*", "VITEST", "VITEST_*",
    "GITHUB_ACTION*", "GITHUB_ENV", "GITHUB_EVENT_*", "GITHUB_OUTPUT", "GITHUB_*REF*", "GITHUB_REPOSITORY*", "GITHUB_RUN_*",
    "GITHUB_SERVER_URL", "GITHUB_SHA", "GITHUB_STEP_SUMMARY", "GITHUB_WORK*", "RUNNER_*", "CI_*", "VERCEL", "VERCEL_*",
    "AWS_LAMBDA_*", "KUBERNETES_SERVICE_*",
];

fn is_of_platform(name: &str) -> bool {
    OF_PLATFORMS
        .iter()
        .any(|pattern| truth_syntax::wildcard::matches(pattern, name))
}

struct Read {
    name: String,
    spot: Spot,
    is_required: bool,
    has_default: bool,
    may_have_prefix: bool,
    is_optional: bool,
    is_at_start: bool,
    is_only_asserted: bool,
    /// How many branches lead to it.
    branches: usize,
}

#[derive(Default)]
pub struct Reads {
    all: Vec<Read>,
    /// The code sets these itself, or goes on without them in the file that tests them.
    set: HashSet<String>,
    tested: HashSet<(String, usize)>,
    /// Each line that reads by a name that it is given, with whether that name was ever known.
    by_name: IndexMap<(Spot, String), bool>,
    /// The settings classes that some call gives values itself.
    given_values: HashSet<usize>,
}

impl Reads {
    pub fn count(&self) -> usize {
        self.all.len()
    }

    pub fn name(&self, read: usize) -> &str {
        &self.all[read].name
    }
}

pub fn is_environment(path: &str) -> bool {
    TABLES.iter().any(|(table, _)| *table == path)
}

impl<'a> Linker<'a> {
    fn add_read(&mut self, name: &str, spot: Spot, is_required: bool, has_default: bool) -> usize {
        let read = Read {
            name: name.to_owned(),
            spot,
            is_required,
            has_default,
            may_have_prefix: false,
            is_optional: false,
            is_at_start: self.is_starting,
            is_only_asserted: false,
            branches: self.branches,
        };
        self.variables.all.push(read);
        self.variables.all.len() - 1
    }

    fn read_variable(&mut self, name: &str, spot: Spot, fails: bool) -> Value<'a> {
        let read = self.add_read(name, spot, fails && self.branches == 0, false);
        Value::Text([Piece::Variable(read, None)].into())
    }

    fn read_by_name(&mut self, name: &Value<'a>, spot: Spot, fails: bool) -> Value<'a> {
        let known = self.constant_at(name);
        let patterns = if known.is_some() {
            vec![Flat::default()]
        } else {
            self.flatten(name)
        };
        for pattern in patterns {
            let pattern = if pattern.text.contains(char::is_alphabetic) {
                pattern.text.replace(HOLE, "*")
            } else {
                "*".to_owned()
            };
            *self.variables.by_name.entry((spot, pattern)).or_default() |= known.is_some();
        }
        known.map_or(Value::Unknown, |(name, spot)| {
            self.read_variable(&name, spot, fails)
        })
    }

    pub(super) fn member_of_environment(
        &mut self,
        table: &str,
        name: &str,
        spot: Spot,
    ) -> Option<Value<'a>> {
        let (_, fails) = TABLES
            .iter()
            .find(|(known, _)| *known == table && *known != "os.environ")?;
        Some(self.read_variable(name, spot, *fails))
    }

    pub(super) fn index_of_environment(
        &mut self,
        table: &str,
        key: &Value<'a>,
        spot: Spot,
    ) -> Option<Value<'a>> {
        let (_, fails) = TABLES.iter().find(|(known, _)| *known == table)?;
        Some(self.read_by_name(key, spot, *fails))
    }

    pub(super) fn call_of_environment(
        &mut self,
        callee: &External<'a>,
        arguments: &Arguments<'a>,
    ) -> Option<Value<'a>> {
        self.note_schema(callee, arguments);
        let path = callee.path.as_str();
        if matches!(path, "os.environ.setdefault" | "os.Setenv") {
            let name = self.constant(&arguments.get(0));
            self.variables.set.extend(name);
        }
        // django-environ has a method for each type.
        let typed = path.rsplit_once('.').filter(|(object, name)| {
            object.ends_with(".Env()") && !["read_env", "prefixed"].contains(name)
        });
        let (getter, fails) = GETTERS
            .iter()
            .find(|(getter, _)| *getter == typed.map_or(path, |(object, _)| object))?;
        let usual_name = typed.and_then(|(_, name)| {
            [
                ("db", "DATABASE_URL"),
                ("db_url", "DATABASE_URL"),
                ("cache", "CACHE_URL"),
            ]
            .into_iter()
            .find(|(known, _)| *known == name)
        });
        let name = match (arguments.get(0), usual_name) {
            (Value::Nothing, Some((_, name))) => Value::text(name, arguments.spot),
            (name, _) => name,
        };
        // The second argument of django-environ's is mostly a type, and `Env(NAME=(bool, False))` has a default.
        let is_django = getter.starts_with("environ.");
        let default = arguments.named("default").or(arguments
            .positional
            .get(1)
            .cloned()
            .filter(|_| !is_django || typed.is_some()));
        let in_scheme = self.constant(&name).is_some_and(|name| {
            callee
                .calls
                .first()
                .is_some_and(|made| made.named(&name).is_some())
        });
        let value = self.read_by_name(
            &name,
            arguments.spot,
            *fails && default.is_none() && !in_scheme,
        );
        Some(match (as_read(&value), default) {
            (Some(read), Some(default)) => self.with_default(read, default),
            _ => value,
        })
    }

    pub(super) fn with_default(&mut self, read: usize, default: Value<'a>) -> Value<'a> {
        if !matches!(default, Value::Nothing) {
            (
                self.variables.all[read].has_default,
                self.variables.all[read].is_required,
            ) = (true, false);
        }
        // In `A ?? B`, either will do.
        if let Some(other) = as_read(&default) {
            self.variables.all[other].is_required = false;
        }
        Value::Text([Piece::Variable(read, Some(default.into()))].into())
    }

    /// The code goes no further without this value.
    pub(super) fn require(&mut self, value: &Value) {
        if let Some(read) = as_read(value).map(|read| &mut self.variables.all[read]) {
            read.is_required |= !read.has_default && self.branches == 0 && read.branches == 0;
            read.is_only_asserted = false;
        }
    }

    /// TypeScript's `!` says that the value is there, but checks nothing.
    pub(super) fn note_asserted(&mut self, value: &Value) {
        if let Some(read) = as_read(value).filter(|read| !self.variables.all[*read].is_required) {
            self.require(value);
            self.variables.all[read].is_only_asserted = true;
        }
    }

    /// The code asks whether the value is there, or any that was read since there were `before`.
    pub(super) fn note_tested(&mut self, value: &Value, before: usize) {
        let Reads { all, tested, .. } = &mut self.variables;
        let reads = (before..all.len()).chain(as_read(value));
        tested.extend(reads.map(|read| (all[read].name.clone(), all[read].spot.file)));
    }

    pub(super) fn note_set_variable(&mut self, table: &str, name: &str) {
        if is_environment(table) {
            self.variables.set.insert(name.to_owned());
        }
    }

    /// Rust, Ruby, Java and Kotlin are not parsed. Their plain forms are found by a pattern.
    fn add_plain_reads(&mut self) {
        static READ: LazyLock<Regex> = LazyLock::new(|| {
            let rust =
                r#"\benv::var(?:_os)?\(\s*"(\w+)"\s*\)(\s*\.(?:expect|unwrap)\(|\s*\.unwrap_or)?"#;
            let ruby = r#"\bENV(?:\[["'](\w+)["']\](\s*\|\|)?|\.fetch\(["'](\w+)["'](\s*,|\)\s*(?:\{|do\b)|\)))"#;
            let java = r#"\bSystem\.getenv\(\s*"(\w+)""#;
            Regex::new(&format!("(?-u){rust}|{ruby}|{java}")).expect("the pattern is valid")
        });
        let sources = self.sources;
        for &file in sources.searched.iter().filter(|file| {
            [".rs", ".rb", ".java", ".kt"]
                .iter()
                .any(|ending| sources.path(**file).ends_with(ending))
        }) {
            let text = sources.text(file);
            for found in READ.captures_iter(text.split("#[cfg(test)]").next().unwrap_or(text)) {
                let mut groups = found.iter().skip(1).flatten();
                let (Some(name), after) = (
                    groups.next(),
                    groups.next().map_or("", |after| after.as_str()),
                ) else {
                    continue;
                };
                let line = text[..name.start()].rsplit('\n').next().unwrap_or_default();
                if !line.trim_start().starts_with(['#', '/']) {
                    // Only its own words and its indentation show that a line is in no branch.
                    let rest = text[name.end()..].lines().next().unwrap_or_default();
                    let has_condition = [" if ", " unless ", " ? "]
                        .iter()
                        .any(|sign| rest.contains(sign) || line.contains(sign));
                    let is_plain = truth_syntax::text::indentation(line) <= 4 && !has_condition;
                    let fails = after == ")" || after.ends_with('(');
                    let spot = Spot {
                        file,
                        at: At {
                            start: name.start(),
                            end: name.end(),
                        },
                    };
                    let read = self.add_read(
                        name.as_str(),
                        spot,
                        fails && is_plain,
                        !fails && !after.is_empty(),
                    );
                    self.variables.all[read].is_at_start = ["main", "config", "settings"]
                        .iter()
                        .any(|word| sources.path(file).contains(word));
                }
            }
        }
    }

    pub(super) fn finish_variables(&mut self) {
        self.add_settings_classes();
        self.add_plain_reads();
        let Reads {
            all,
            set,
            tested,
            by_name,
            ..
        } = std::mem::take(&mut self.variables);
        let is_name = |name: &str| {
            name.starts_with(|char: char| char.is_ascii_alphabetic() || char == '_')
                && name
                    .bytes()
                    .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        };
        let is_method =
            |name: &str| name.starts_with(char::is_lowercase) && name.contains(char::is_uppercase);
        let tested_anywhere =
            HashSet::<&str>::from_iter(tested.iter().map(|(name, _)| name.as_str()));
        let mut variables: IndexMap<(String, Spot), Variable> = IndexMap::new();
        for Read {
            name,
            spot,
            is_required,
            has_default,
            may_have_prefix,
            is_optional,
            is_at_start,
            is_only_asserted,
            ..
        } in all
        {
            if is_name(&name)
                && !is_method(&name)
                && !is_of_platform(&name)
                && crate::select::is_searched(self.sources.path(spot.file))
            {
                // What is tested elsewhere switches a feature on, whose functions are not called without it.

                let is_excused = set.contains(&name)
                    || tested.contains(&(name.clone(), spot.file))
                    || (!is_at_start && tested_anywhere.contains(name.as_str()));
                let is_required = is_required && !is_excused;
                let new = Variable {
                    name: name.clone(),
                    is_required,
                    has_default,
                    is_at_start,
                    is_only_asserted,
                    is_optional: is_optional || has_default || is_excused,
                    may_have_prefix,
                    place: self.place(spot),
                };
                let known = variables.entry((name, spot)).or_insert(new);
                known.is_required &= is_required;
                known.is_at_start |= is_at_start;
            }
        }
        self.facts.variables = variables.into_values().collect();
        self.facts.variables.sort_by(|a, b| a.place.cmp(&b.place));
        self.facts.variable_gaps = by_name
            .into_iter()
            .filter(|(_, was_known)| !was_known)
            .map(|((spot, pattern), _)| (pattern, self.place(spot)))
            .collect();
    }
}

fn as_read(value: &Value) -> Option<usize> {
    match value {
        Value::Text(pieces) if let [Piece::Variable(read, _)] = pieces[..] => Some(read),
        _ => None,
    }
}
