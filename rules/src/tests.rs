//! The bundled rules, and rules that are read and judged on a project in memory.

use std::path::Path;
use std::sync::Arc;

use truth_checks::claim::{Announcements, Claim, Context, Draft, Scope};
use truth_model::report::{Gate, Outcome, Report};
use truth_model::source_map::SourceMap;
use truth_model::span::Span;
use truth_observe::Observations;
use truth_observe::workspace::{Project, Workspace};
use truth_syntax::document::Syntax;

use crate::testing::Tested;
use crate::{bundled, claim, reference};

const ROOT: &str = "/project";

fn scope_with_files(files: &[(&str, &str)]) -> Scope {
    let files = files
        .iter()
        .map(|(path, text)| (path.to_string(), text.to_string()));
    let workspace = Workspace::in_memory(Path::new(ROOT), files);
    Scope::empty(
        Arc::new(Project::at(&workspace, Path::new(ROOT))),
        ROOT.into(),
    )
}

/// The claim that `[rule.r]` with these keys makes.
fn read_rule(keys: &str, scope: &Scope) -> Claim {
    let root = Syntax::Toml.parse(keys, 1).unwrap();
    let draft = Draft {
        keys: root.as_table().unwrap().clone(),
        ..Draft::new("rule", "r", Span::NOWHERE)
    };
    let mut problems = Vec::new();
    let claim = draft.to_claim(
        &claim::kind(),
        scope,
        &mut SourceMap::default(),
        &mut problems,
    );
    assert_eq!(problems, []);
    claim.unwrap()
}

/// The report of a project that has these files, and `r.rhai` as its only rule.
fn report(files: &[(&str, &str)]) -> Report {
    let scope = scope_with_files(files);
    let claim = read_rule("script = 'r.rhai'", &scope);
    let announcements = Announcements::default();
    let judgement = Observations::default().resolve(&scope.project, |observations| {
        claim
            .check
            .judge(&Context::new(&scope.project, observations, &announcements))
    });
    let outcome = Outcome::judged(&claim.header, judgement, &SourceMap::default());
    Report::new(vec![outcome], Gate::default(), Arc::default())
}

#[test]
fn every_bundled_rule_passes_its_tests() {
    let scope = scope_with_files(&[]);
    let mut tested = Tested::default();
    for rule in bundled::ALL {
        tested.run_bundled(rule, &scope.project);
    }
    assert_eq!(tested.problems, []);
    assert_eq!(tested.failures, []);
    assert!(tested.passed >= 2 * bundled::ALL.len());
}

#[test]
fn the_definitions_file_is_current() {
    assert_eq!(reference::definitions(), include_str!("../truth.d.rhai"));
}

#[test]
fn every_bundled_rule_is_static_except_the_one_on_sockets() {
    let scope = scope_with_files(&[]);
    for rule in bundled::ALL {
        let with = if rule.name == "versions-agree" {
            "with.files = ['a', 'b']"
        } else {
            ""
        };
        let claim = read_rule(&format!("use = '{}'\n{with}", rule.name), &scope);
        let is_static = rule.name != "no-public-listeners";
        assert_eq!(claim.header.is_static, is_static, "{}", rule.name);
    }
}

#[test]
fn a_rule_is_live_if_a_module_that_it_imports_is() {
    let scope = scope_with_files(&[
        ("r.rhai", r#"import "ci" as ci; ci::is_on()"#),
        ("ci.rhai", r#"fn is_on() { env("CI") != () }"#),
    ]);
    assert!(!read_rule("script = 'r.rhai'", &scope).header.is_static);
}

#[test]
fn a_script_reads_the_files_of_the_workspace() {
    let script = r#"
        read_json("tsconfig.json").strict && line_of("tsconfig.json", "strict") == 3
            && glob("src/*.ts") == ["src/a.ts"] && "src/a.ts" in source_files()
            && "r.rhai" in tracked_files() && !exists("src/b.ts")
    "#;
    let report = report(&[
        ("r.rhai", script),
        ("tsconfig.json", "{\n// a comment\n\"strict\": true,\n}"),
        ("src/a.ts", ""),
    ]);
    assert_eq!(report.claims[0].findings, []);
}

#[test]
fn a_finding_keeps_its_fingerprint_when_another_comes_before_it() {
    let alone = report(&[("r.rhai", r#"fail("b")"#)]);
    let second = report(&[("r.rhai", r#"fail("a"); fail("b")"#)]);
    assert_eq!(
        alone.claims[0].findings[0].fingerprint,
        second.claims[0].findings[1].fingerprint
    );
}

#[test]
fn a_fingerprint_does_not_depend_on_a_secret() {
    let fingerprint = |dotenv| {
        let report = report(&[("r.rhai", r#"fail(read_text(".env"))"#), (".env", dotenv)]);
        let finding = &report.claims[0].findings[0];
        assert_eq!(finding.message, "A=***");
        finding.fingerprint.clone()
    };
    assert_eq!(fingerprint("A=first-value"), fingerprint("A=second-value"));
}
