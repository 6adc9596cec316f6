//! Runs a rule's tests. Each test is a small world written as data, with the findings expected in it.

mod expected;
mod failure;
mod world;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use truth_checks::claim::Keys;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::source_map::{Quote, SourceFile, SourceMap};
use truth_model::span::Span;
use truth_observe::Cancellation;
use truth_observe::io_error::ReadError;
use truth_observe::limits::MANIFEST_LIMIT;
use truth_observe::workspace::Project;
use truth_syntax::document::{Node, Syntax};
use truth_syntax::paths;

use crate::bundled::Bundled;
use crate::rule::{Parameters, Rule};
use crate::script::{Script, ScriptText};
use crate::world::ProjectFiles;

/// `x.rhai` has its tests in `x.test.toml`.
pub const ENDING: &str = ".test.toml";

/// The results of the tests that have run so far.
#[derive(Default)]
pub struct Tested {
    pub passed: usize,
    pub failures: Vec<Finding>,
    /// Scripts that do not compile, and tests that are not valid.
    pub problems: Vec<Finding>,
    /// The name of each test that ran, with what its script printed.
    pub log: Vec<(String, Vec<String>)>,
    pub sources: SourceMap,
}

/// A file of tests, with the script that they test.
struct Suite {
    file_name: String,
    toml: String,
    script: ScriptText,
}

impl Tested {
    /// Runs the tests in a file against the script beside it.
    pub fn run_file(&mut self, tests: &Path, project: &Project) {
        match self.read_suite(tests, project) {
            Ok(suite) => self.run_suite(suite, project),
            Err(error) => self
                .problems
                .push(Finding::new(Code::RuleInvalid, error.to_string())),
        }
    }

    pub fn run_bundled(&mut self, bundled: &Bundled, project: &Project) {
        let suite = Suite {
            file_name: bundled.file().replace(".rhai", ENDING),
            toml: bundled.tests.to_owned(),
            script: bundled.text(&project.folder, &mut self.sources),
        };
        self.run_suite(suite, project);
    }

    fn read_suite(&mut self, tests: &Path, project: &Project) -> Result<Suite, ReadError> {
        let workspace = &project.workspace;
        let file_name = project.name(tests);
        let toml = workspace
            .read_text(tests, MANIFEST_LIMIT)
            .map_err(|error| ReadError::new(&file_name, error))?;

        let tests = tests.to_string_lossy();
        let script_path = PathBuf::from(format!("{}.rhai", tests.trim_end_matches(ENDING)));
        let script_name = project.name(&script_path);
        let script = ScriptText::read(workspace, &script_path, script_name, &mut self.sources)?;
        Ok(Suite {
            file_name,
            toml,
            script,
        })
    }

    fn run_suite(&mut self, suite: Suite, project: &Project) {
        let rule_name = paths::file_name(&suite.file_name)
            .trim_end_matches(ENDING)
            .to_owned();
        let files = ProjectFiles::of(project);
        // Both files are read before either stops the run, so that all problems come at once.
        let compiled = Script::compile(suite.script, &files, &project.folder, &mut self.sources);
        let script = compiled.map_err(|problems| self.problems.extend(problems));
        let source = self.sources.add(suite.file_name, suite.toml, Quote::Data);
        let root = parse_tests(source).map_err(|problem| self.problems.push(*problem));
        let (Ok(script), Ok(root)) = (script, root) else {
            return;
        };

        let mut keys = Keys::new("a file of tests", root.as_table());
        let tests = keys.node("test").map(Node::items).unwrap_or_default();
        keys.finish(&mut self.problems);
        for test in tests {
            self.run_test(&rule_name, &script, test);
        }
    }

    fn run_test(&mut self, rule_name: &str, script: &Arc<Script>, test: &Node) {
        let mut keys = Keys::new("a test", test.as_table());
        let test_name = keys.for_display("name").unwrap_or_default();
        let with = keys.node("with");
        let parameters = Parameters::read(with, script.defaults.as_ref(), test.span, &mut keys);
        let world = world::read(&mut keys);
        let expected = expected::read(&mut keys, test.span);

        let earlier_problems = self.problems.len();
        keys.finish(&mut self.problems);
        let is_valid = self.problems.len() == earlier_problems;
        let Some(expected) = expected.filter(|_| is_valid) else {
            return;
        };

        let rule = Rule {
            name: rule_name.to_owned(),
            script: script.clone(),
            parameters,
        };
        let report_folder = world.folder.clone();
        let judgement = rule.run(&world, &report_folder, &Cancellation::default());
        self.log
            .push((format!("{rule_name}: {test_name}"), judgement.log));
        if expected::all_match(expected.get(), &judgement.findings) {
            self.passed += 1;
        } else {
            let message = format!("the test \"{test_name}\" of `{rule_name}` fails");
            let failure = failure::describe(message, &expected, &judgement.findings, &self.sources);
            self.failures.push(failure);
        }
    }
}

fn parse_tests(source: &SourceFile) -> Result<Node, Box<Finding>> {
    let name = &source.name;
    let invalid = |message, span| Box::new(Finding::new(Code::ManifestSyntax, message).at(span));
    let parsed = Syntax::Toml.parse(&source.text, source.base);
    let root = parsed
        .map_err(|error| invalid(format!("`{name}` is not valid TOML: {error}"), error.span))?;
    if root.items_of("test").next().is_none() {
        let first_byte = Span::new(0, 1).shifted(source.base);
        return Err(invalid(format!("`{name}` has no [[test]]"), first_byte));
    }
    Ok(root)
}
