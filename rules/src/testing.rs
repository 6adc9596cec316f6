//! A rule's tests: small worlds written as data, and the findings expected in each.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use truth_engine::check::process::inventory::{ListenerRecord, ProcessRecord};
use truth_engine::code::{Code, Severity};
use truth_engine::document::{Node, Syntax};
use truth_engine::finding::Finding;
use truth_engine::manifest::{Keys, Project};
use truth_engine::observe::search::is_code;
use truth_engine::report::Status;
use truth_engine::secret::Secret;
use truth_engine::source::{Quote, SourceMap, Span};
use truth_engine::{file, paths, words};

use crate::bundled::Bundled;
use crate::claim::{list_of, listener, rule};
use crate::script::{Script, Text};
use crate::world::{Files, World};

/// `x.rhai` has its tests in `x.test.toml`.
pub const ENDING: &str = ".test.toml";

#[derive(Default)]
pub struct Tested {
    pub passed: usize,
    pub failures: Vec<Finding>,
    /// Scripts that do not compile, and tests that are not valid.
    pub problems: Vec<Finding>,
    /// Each test that ran, with what its script printed.
    pub log: Vec<(String, Vec<String>)>,
    pub sources: SourceMap,
}

#[derive(Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
struct OtherClaim {
    id: String,
    status: Status,
    #[serde(default)]
    tags: Vec<String>,
    #[serde(default)]
    codes: Vec<String>,
    #[serde(default)]
    evidence: serde_json::Map<String, serde_json::Value>,
}

/// A finding, as far as a test cares.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Expected {
    /// A part of it.
    message: Option<String>,
    file: Option<String>,
    line: Option<u32>,
    severity: Option<Severity>,
    code: Option<String>,
}

impl Expected {
    fn fits(&self, finding: &Finding) -> bool {
        let place = finding.location.as_ref();
        // A script that crashes has not found what the test expects.
        self.code.as_deref().unwrap_or(Code::RuleFailed.name()) == finding.code.name()
            && self
                .message
                .as_ref()
                .is_none_or(|part| finding.message.contains(part))
            && self
                .file
                .as_ref()
                .is_none_or(|file| place.is_some_and(|place| place.file == *file))
            && self
                .line
                .is_none_or(|line| place.is_some_and(|place| place.line == line as usize))
            && self
                .severity
                .is_none_or(|severity| severity == finding.severity)
    }

    fn describe(&self) -> String {
        let parts = [
            Some(
                self.code
                    .clone()
                    .unwrap_or_else(|| Code::RuleFailed.name().to_owned()),
            ),
            self.severity
                .map(|severity| format!("({})", severity.name())),
            self.file.as_ref().map(|file| format!("in {file}")),
            self.line.map(|line| format!("at line {line}")),
            self.message.as_ref().map(|part| format!("with \"{part}\"")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

/// Whether each expectation can have a finding of its own, in any order, with none left over.
fn all_match(expected: &[Expected], found: &[Finding]) -> bool {
    fn place(
        at: usize,
        expected: &[Expected],
        found: &[Finding],
        taken_by: &mut [Option<usize>],
        tried: &mut [bool],
    ) -> bool {
        (0..found.len()).any(|finding| {
            let is_free = expected[at].fits(&found[finding])
                && !std::mem::replace(&mut tried[finding], true)
                && taken_by[finding]
                    .is_none_or(|other| place(other, expected, found, taken_by, tried));
            taken_by[finding] = is_free.then_some(at).or(taken_by[finding]);
            is_free
        })
    }
    let mut taken_by = vec![None; found.len()];
    expected.len() == found.len()
        && (0..expected.len()).all(|at| {
            place(
                at,
                expected,
                found,
                &mut taken_by,
                &mut vec![false; found.len()],
            )
        })
}

impl Tested {
    /// Runs the tests in a file against the script beside it.
    pub fn run_file(&mut self, tests: &Path, project: &Project) {
        let name = project.name(tests);
        let script = PathBuf::from(format!(
            "{}.rhai",
            tests.to_string_lossy().trim_end_matches(ENDING)
        ));
        let text = file::read_text(tests, file::MANIFEST_LIMIT)
            .map_err(|error| file::cannot_read(&name, &error));
        match text.and_then(|text| {
            Ok((
                text,
                Text::file(&script, project.name(&script), &mut self.sources)?,
            ))
        }) {
            Ok((text, script)) => self.run(name, text, script, project),
            Err(why) => self.problems.push(Finding::new(Code::RuleInvalid, why)),
        }
    }

    pub fn run_bundled(&mut self, bundled: &Bundled, project: &Project) {
        let script = Text::added(
            bundled.file(),
            bundled.script.to_owned(),
            &project.folder,
            &mut self.sources,
        );
        self.run(
            bundled.file().replace(".rhai", ENDING),
            bundled.tests.to_owned(),
            script,
            project,
        );
    }

    fn run(&mut self, name: String, tests: String, script: Text, project: &Project) {
        let rule_name = paths::file_name(&name).trim_end_matches(ENDING).to_owned();
        let script = Script::compile(
            script,
            &Files::on_disk(project.root.clone()),
            &project.folder,
            &mut self.sources,
        );
        let source = self.sources.add(name, tests, Quote::WithContext);
        let invalid = |why: String, span| {
            Finding::new(Code::ManifestSyntax, format!("`{}` {why}", source.name)).at(span)
        };
        let root = Syntax::Toml
            .parse(&source.text, source.base)
            .map_err(|error| invalid(format!("is not valid TOML: {}", error.message), error.span));
        let root = match root {
            Ok(root)
                if root
                    .get("test")
                    .is_none_or(|tests| tests.items().is_empty()) =>
            {
                Err(invalid(
                    "has no [[test]]".to_owned(),
                    Span::new(source.base, source.base + 1),
                ))
            }
            other => other,
        };
        let (script, root) = match (script, root) {
            (Ok(script), Ok(root)) => (script, root),
            (script, root) => {
                return self
                    .problems
                    .extend(script.err().into_iter().flatten().chain(root.err()));
            }
        };
        let mut keys = Keys::new("a file of tests", root.as_table());
        let tests = keys.node("test").map(Node::items).unwrap_or_default();
        keys.finish(&mut self.problems);
        tests
            .iter()
            .for_each(|test| self.run_test(&rule_name, &script, test));
    }

    fn run_test(&mut self, rule_name: &str, script: &Arc<Script>, test: &Node) {
        let mut keys = Keys::new("a test", test.as_table());
        let name = keys.shown("name").unwrap_or_default();
        let with = keys.node("with");
        let rule = rule(
            rule_name.to_owned(),
            script.clone(),
            with,
            test.span,
            &mut keys,
        );
        let world = read_world(&mut keys);
        let expected = keys
            .node("expect")
            .and_then(|node| keys.read::<Vec<Expected>>("expect", node));
        if !keys.has("expect") {
            keys.invalid(
                test.span,
                "a test needs `expect`",
                "write `expect = []` where the rule holds, or `expect = [{ message = \"…\" }]`",
            );
        }
        let known_problems = self.problems.len();
        keys.finish(&mut self.problems);
        let Some(expected) = expected.filter(|_| self.problems.len() == known_problems) else {
            return;
        };
        let folder = world.folder.clone();
        let judgement = rule.run(world, folder);
        self.log
            .push((format!("{rule_name}: {name}"), judgement.log));
        if all_match(expected.get(), &judgement.findings) {
            self.passed += 1;
            return;
        }
        let describe = |finding: &Finding| {
            let place = finding
                .location
                .clone()
                .or_else(|| self.sources.locate(finding.span));
            let place = place
                .map(|place| format!(" in {} at line {}", place.file, place.line))
                .unwrap_or_default();
            format!(
                "{} ({}){place}: {}",
                finding.code.name(),
                finding.severity.name(),
                finding.message
            )
        };
        let lines = |lead: &str, items: Vec<String>| match items.is_empty() {
            true => vec![format!("{lead} no finding")],
            false => items.iter().map(|item| format!("{lead} {item}")).collect(),
        };
        let mut failure = Finding::new(
            Code::RuleTest,
            format!("the test \"{name}\" of `{rule_name}` fails"),
        )
        .at(expected.span)
        .label(format!(
            "the rule gave {}",
            words::count(judgement.findings.len(), "finding")
        ));
        failure.details = [
            lines(
                "expected:",
                expected.get().iter().map(Expected::describe).collect(),
            ),
            lines(
                "  actual:",
                judgement.findings.iter().map(describe).collect(),
            ),
        ]
        .concat();
        self.failures.push(failure);
    }
}

fn data<T: serde::de::DeserializeOwned>(keys: &mut Keys, key: &'static str) -> Option<T> {
    let node = keys.node(key)?;
    keys.read(key, node).map(|it| it.into_value())
}

fn read_world(keys: &mut Keys) -> World {
    // No such folder is on any disk, and nothing looks for it there.
    let root = PathBuf::from("/made-up project");
    let files: IndexMap<String, String> = data(keys, "files").unwrap_or_default();
    let variables: IndexMap<String, String> = data(keys, "env").unwrap_or_default();
    let tracked: Vec<String> =
        data(keys, "tracked").unwrap_or_else(|| files.keys().cloned().collect());
    let claim = |claim: OtherClaim| {
        let (kind, subject) = claim.id.split_once('.').unwrap_or_default();
        let mut value = serde_json::json!(claim);
        (value["kind"], value["subject"]) = (kind.rsplit(':').next().into(), subject.into());
        value
    };
    let lists = [
        (
            "processes",
            list_of(data::<Vec<ProcessRecord>>(keys, "processes").unwrap_or_default()),
        ),
        (
            "listeners",
            list_of(
                data::<Vec<ListenerRecord>>(keys, "listeners")
                    .iter()
                    .flatten()
                    .map(listener),
            ),
        ),
        (
            "claims",
            list_of(
                data::<Vec<OtherClaim>>(keys, "claims")
                    .into_iter()
                    .flatten()
                    .map(claim),
            ),
        ),
        (
            "source_files",
            list_of(files.keys().filter(|file| is_code(file))),
        ),
        ("tracked_files", list_of(tracked)),
    ];
    let files = files
        .into_iter()
        .map(|(name, text)| (paths::normalize(&root.join(name)), text))
        .collect();
    World {
        files: Arc::new(Files::made_up(root.clone(), files)),
        folder: root,
        environment: Some(
            variables
                .into_iter()
                .map(|(name, value)| (name, Secret::new(value)))
                .collect(),
        ),
        lists: lists
            .into_iter()
            .map(|(name, list)| (name, Ok(list)))
            .collect(),
    }
}
