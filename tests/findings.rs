//! A finding's range, fingerprint and fix.

use serde_json::{Value, json};

use crate::docs::{blocks, page};
use crate::support::Project;

fn findings(project: &Project) -> Vec<Value> {
    let claims = project.check(&[]).claims();
    claims
        .iter()
        .flat_map(|claim| claim["findings"].as_array().unwrap().clone())
        .collect()
}

fn fingerprints(project: &Project) -> Vec<String> {
    let fingerprint = |finding: &Value| finding["fingerprint"].as_str().unwrap().to_owned();
    findings(project).iter().map(fingerprint).collect()
}

/// A project in which a commit has moved the file `src/a.ts`, which `AGENTS.md` cites.
fn with_moved_file(instructions: &str) -> Project {
    let project = Project::new();
    project.write("AGENTS.md", instructions);
    project.write("src/a.ts", "export const total = 1;\n");
    project.commit();
    project.git(&["mv", "src/a.ts", "src/b.ts"]);
    project.commit();
    project
}

/// Applies a fix that is on one line.
fn apply(fix: &Value, text: &str) -> String {
    let number = |key: &str| fix[key].as_u64().unwrap() as usize;
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    let line = &mut lines[number("line") - 1];
    let before: String = line.chars().take(number("column") - 1).collect();
    let after: String = line.chars().skip(number("end_column") - 1).collect();
    *line = [&before, fix["text"].as_str().unwrap(), &after].concat();
    lines.concat()
}

#[test]
fn the_finding_in_the_docs_is_a_real_one() {
    let documented: Value =
        serde_json::from_str(&blocks(&page("docs/results.md"), "json")[0]).unwrap();
    let mut real = findings(&with_moved_file("See `src/a.ts`.\n")).remove(0);
    // The help ends in a commit's id, which differs from run to run.
    assert!(
        real["help"]
            .as_str()
            .unwrap()
            .starts_with("moved to `src/b.ts` in ")
    );
    real["help"] = documented["help"].clone();
    assert_eq!(real, documented);
}

#[test]
fn applying_the_fix_for_a_moved_file_makes_the_claim_true() {
    for (before, after) in [
        (
            "Totals ☕ are in `src/a.ts`.\r\n",
            "Totals ☕ are in `src/b.ts`.\r\n",
        ),
        (
            "# Notes\n\nRead [totals](src/a.ts).\n",
            "# Notes\n\nRead [totals](src/b.ts).\n",
        ),
        (
            "Totals are in `./src/a.ts`.\n",
            "Totals are in `./src/b.ts`.\n",
        ),
    ] {
        let project = with_moved_file(before);
        let fixed = apply(&findings(&project)[0]["fix"], before);
        assert_eq!(fixed, after);
        project.write("AGENTS.md", fixed);
        project.check(&[]).exits(0);
    }
}

#[test]
fn a_guess_is_never_a_fix() {
    let project = Project::new();
    project.write("AGENTS.md", "Totals are in `src/cart.ts`.\n");
    project.write("src/carts.ts", "");
    let finding = findings(&project).remove(0);
    assert!(finding["help"].as_str().unwrap().contains("src/carts.ts"));
    assert_eq!(finding["fix"], Value::Null);
}

#[test]
fn a_range_covers_the_key_that_does_not_hold() {
    let mut project = Project::with("[env.PORT]\nformat = 'port'\n");
    project.set("PORT", "eighty");
    assert_eq!(
        findings(&project)[0]["range"],
        json!({ "line": 2, "column": 1, "end_line": 2, "end_column": 16 })
    );
}

#[test]
fn fingerprints_differ_from_each_other_and_survive_edits_elsewhere() {
    let claims = "env.A = {}\nenv.B = {}\ninstruction.'*.md' = {}\n";
    let project = Project::with(claims);
    project.write("b.md", "");
    let before = fingerprints(&project);
    assert_eq!(
        before
            .iter()
            .collect::<std::collections::HashSet<_>>()
            .len(),
        3
    );

    project.manifest(&format!("# A new first line.\nenv.FIRST = {{}}\n{claims}"));
    project.write("a.md", "");
    let after = fingerprints(&project);
    let kept: Vec<String> = after
        .iter()
        .filter(|fingerprint| before.contains(fingerprint))
        .cloned()
        .collect();
    assert_eq!(kept, before);
    assert_eq!(after.last(), before.last(), "the finding about b.md");
}
