//! `--static` and `--since`.

use crate::need;
use crate::support::{Project, Run};

fn since(project: &Project, revision: &str) -> Run {
    project.check(&["--since", revision])
}

#[test]
fn only_what_the_change_made_stale_fails_and_the_rest_is_counted() {
    need!("git");
    let project = Project::with_old_drift();
    assert_eq!(since(&project, "HEAD").exits(0).statuses(), ["skip"; 2]);
    project.write(
        "AGENTS.md",
        project.read("AGENTS.md").replace(" are ", " live "),
    );
    let run = since(&project, "HEAD");
    assert_eq!(run.exits(0).statuses(), ["pass", "fail"]);
    assert_eq!(run.claims()[1]["findings"][0]["known"], "since");
    let human = project.truth(&["check", "--since", "HEAD"]);
    assert!(!human.says("1 known finding").output.contains("taxes"));
    project
        .truth(&["check", "--since", "HEAD", "-v"])
        .says("taxes.py` does not exist (not new");

    std::fs::remove_file(project.root.join("app/orders.py")).unwrap();
    project.write("docs/new.md", "[a](gone.md)\n");
    let index = std::fs::read(project.root.join(".git/index")).unwrap();
    assert_eq!(
        since(&project, "HEAD").exits(1).new_lines(),
        ["AGENTS.md:1", "docs/new.md:1"]
    );
    assert_eq!(
        std::fs::read(project.root.join(".git/index")).unwrap(),
        index
    );
}

#[test]
fn an_edit_skips_what_it_keeps_and_reports_what_it_hides() {
    need!("git");
    let cites = "`load_cart()`\n\n`--dry-run`\n\n[Tax](TAX.md#rates)\n\n```python\nfrom shop import total\n```\n";
    let code = "def load_cart(): pass\nparser.add_argument('--dry-run')\ndef total(): pass\n";
    let page = "# Rates\n";
    for flag in [["--since", "HEAD"].as_slice(), &["--staged"]] {
        let project = Project::new();
        project.write("AGENTS.md", cites);
        let run_with = |before: [&str; 2], after: &str| {
            project.write("shop/__init__.py", format!("{}{code}{after}", before[0]));
            project.write("TAX.md", format!("{}{page}", before[1]));
            project.git(&["add", "-A"]);
            project.check(flag)
        };
        project.write("shop/__init__.py", code);
        project.write("TAX.md", page);
        project.commit();
        let run = run_with(["import os\n", "# Tax\n"], "def more(): pass\n");
        assert!(
            run.exits(0)
                .statuses()
                .iter()
                .all(|status| status == "skip"),
            "{:?}",
            run.statuses()
        );
        // No line goes, and yet none of them counts any more.
        let run = run_with(["\"\"\"\n", "```\n"], "\"\"\"\n");
        assert_eq!(
            run.exits(1).new_lines(),
            ["AGENTS.md:1", "AGENTS.md:3", "AGENTS.md:5", "AGENTS.md:8"]
        );
    }
}

#[test]
fn a_definition_that_went_is_new_although_its_uses_stay() {
    need!("git");
    let project = Project::new();
    project.write(
        "truth.toml",
        "[import]\n\"AGENTS.md\" = { defined = true }\n",
    );
    project.write("AGENTS.md", "Call `load_cart()`.\n");
    project.write("cart.py", "def load_cart(): pass\nprint(load_cart())\n");
    project.commit();
    project.write("cart.py", "print(load_cart())\n");
    assert_eq!(
        since(&project, "HEAD").exits(1).new_lines(),
        ["AGENTS.md:1"]
    );
}

#[test]
fn citing_a_stale_thing_once_more_is_new_on_the_new_line() {
    need!("git");
    let project = Project::with_old_drift();
    project.write(
        "AGENTS.md",
        format!("Start at `app/taxes.py`.\n{}", project.read("AGENTS.md")),
    );
    assert_eq!(
        since(&project, "HEAD").exits(1).new_lines(),
        ["AGENTS.md:1"]
    );
}

#[test]
fn old_findings_follow_a_document_that_is_renamed() {
    need!("git");
    let project = Project::with_old_drift();
    std::fs::rename(
        project.root.join("AGENTS.md"),
        project.root.join("CLAUDE.md"),
    )
    .unwrap();
    since(&project, "HEAD").exits(0);
    project.commit();
    assert_eq!(
        since(&project, "HEAD~1").exits(0).statuses(),
        ["pass", "fail"]
    );
}

#[test]
fn a_file_that_git_ignores_is_no_part_of_the_change() {
    need!("git");
    let project = Project::with_old_drift();
    project.write(".gitignore", "CLAUDE.local.md\n");
    project.write("CLAUDE.local.md", "[a](gone.md) [b](app/orders.py)\n");
    since(&project, "HEAD").exits(0);
    project.git(&["rm", "-q", "app/orders.py"]);
    assert_eq!(
        since(&project, "HEAD").new_lines(),
        ["CLAUDE.local.md:1", "AGENTS.md:1"]
    );
}

/// `main` has moved on, and `merged` is what a forge makes of a pull request that renames a function.
fn with_pull_request() -> Project {
    let project = Project::with_old_drift();
    project.write("README.md", "Call `place_order()`.\n");
    project.commit();
    project.git(&["switch", "-qc", "topic"]);
    project.write(
        "app/orders.py",
        "def submit_order(cart):\n    return cart.total\n",
    );
    project.commit();
    project.git(&["switch", "-q", "main"]);
    project.write("docs/a.md", "[a](gone.md)\n");
    project.commit();
    project.git(&["switch", "-qc", "merged"]);
    project.git(&["merge", "-q", "--no-edit", "topic"]);
    project
}

#[test]
fn it_works_in_a_merge_commit_a_worktree_and_with_only_the_base_fetched() {
    need!("git");
    let mut project = with_pull_request();
    let url = format!("file://{}", project.root.display());
    project.git(&["worktree", "add", "-q", "../worktree", "topic"]);
    project.git(&["clone", "-q", "--depth=1", &url, "../shallow"]);
    assert_eq!(
        since(&project, "main").exits(1).new_lines(),
        ["README.md:1"]
    );

    project.root.set_file_name("worktree");
    assert_eq!(
        since(&project, "main").exits(1).new_lines(),
        ["README.md:1"]
    );

    project.root.set_file_name("shallow");
    since(&project, "origin/main")
        .exits(2)
        .says("git fetch origin main:refs/remotes/origin/main");
    project.git(&[
        "fetch",
        "-q",
        "--depth=1",
        "origin",
        "main:refs/remotes/origin/main",
    ]);
    let run = since(&project, "origin/main");
    assert_eq!(
        run.exits(1).says("renamed to `submit_order`").new_lines(),
        ["README.md:1"]
    );
}

#[test]
fn a_manifest_that_is_new_or_was_broken_does_not_make_old_lines_new() {
    need!("git");
    let project = Project::with_old_drift();
    project.manifest("[import]\nagents = true\n");
    since(&project, "HEAD").exits(0);
    project.manifest("[import");
    project.commit();
    project.manifest("[import]\nagents = true\n[memory]\n'gone.txt' = 'path'\n");
    let run = since(&project, "HEAD");
    assert_eq!(
        run.exits(1).says("since/unseen").new_lines()[1..],
        ["truth.toml:4"]
    );
}

#[test]
fn live_claims_are_skipped_unless_asked_for_and_nothing_to_check_is_a_pass() {
    need!("git");
    let project = Project::new();
    project.write("a.txt", "");
    project.commit();
    project
        .truth(&["check", "--since", "HEAD"])
        .exits(0)
        .says("nothing to check");
    project.manifest("env.UNSET = {}");
    project.commit();
    assert_eq!(since(&project, "HEAD").exits(0).statuses(), ["skip"]);
    project.check(&["--since", "HEAD", "--live"]).exits(1);
    project.check(&["--static"]).exits(2);
}

#[test]
fn a_pin_that_was_broken_is_new_only_after_another_edit() {
    need!("git");
    let project = Project::with_old_drift();
    project.manifest(&format!(
        "[instruction]\n'AGENTS.md' = 'sha256:{}'\n",
        "0".repeat(64)
    ));
    project.commit();
    since(&project, "HEAD").exits(0);
    project.write("AGENTS.md", "Be brief.\n");
    since(&project, "HEAD").exits(1);
}

#[test]
fn sarif_has_fingerprints_and_fixes_and_no_known_finding() {
    need!("git");
    let project = Project::with_old_drift();
    project.git(&["mv", "app/orders.py", "app/sales.py"]);
    project.write(
        "AGENTS.md",
        project.read("AGENTS.md").replace(" are ", " live "),
    );
    let log = project
        .truth(&["check", "--since", "HEAD", "--format", "sarif"])
        .json();
    let [new] = &log["runs"][0]["results"].as_array().unwrap()[..] else {
        panic!("{log}");
    };
    let replacement = &new["fixes"][0]["artifactChanges"][0]["replacements"][0];
    assert_eq!(replacement["insertedContent"]["text"], "app/sales.py");
    assert!(new["partialFingerprints"]["truth/v1"].is_string());
}

#[test]
fn a_change_that_git_is_told_to_overlook_is_still_new() {
    need!("git");
    for flag in ["--assume-unchanged", "--skip-worktree"] {
        let project = Project::with("memory.placeOrder = 'symbol'");
        project.write("a.js", "function placeOrder() {}");
        project.commit();
        project.git(&["update-index", flag, "a.js"]);
        project.write("a.js", "");
        since(&project, "HEAD").exits(1);
    }
}

#[test]
fn nothing_is_skipped_if_a_removed_file_cannot_be_read() {
    need!("git");
    let project = Project::new();
    project.write("AGENTS.md", "Call `load_cart()`.\n");
    project.write("cart.py", "def load_cart(): pass\n");
    project.write("main.py", "x = 1\n");
    project.commit();
    project.change("rm cart.py");
    project.change("rm -f .git/objects/$(git rev-parse HEAD~1:cart.py | sed 's,..,&/,')");
    assert_eq!(since(&project, "HEAD~1").statuses(), ["unknown"]);
}

#[test]
fn a_finding_at_the_base_covers_no_other_subject() {
    need!("git");
    let project = Project::with("memory.x = { kind = 'path', subject = 'a.txt' }");
    project.commit();
    since(&project, "HEAD").exits(0);
    since(
        project.manifest("memory.x = { kind = 'path', subject = 'b.txt' }"),
        "HEAD",
    )
    .exits(1);
}

#[test]
fn old_findings_follow_a_document_that_leaves_a_link_or_a_stub() {
    need!("git");
    for left in ["ln -s CLAUDE.md AGENTS.md", "echo @CLAUDE.md > AGENTS.md"] {
        let project = Project::with_old_drift();
        project
            .run(
                "sh",
                &["-ec", &format!("git mv AGENTS.md CLAUDE.md; {left}")],
            )
            .exits(0);
        since(&project, "HEAD").exits(0).says("since");
        project.commit();
        since(&project, "HEAD~1").exits(0).says("since");
    }
}

#[test]
fn a_rule_that_was_false_is_new_only_with_more_violations() {
    need!("git");
    for script in [
        r#"glob("*.bak").is_empty()"#,
        r#"let count = glob("*.bak").len(); if count > 0 { fail(`${count} backups, and the limit is 0`) }"#,
        r#"for file in glob("*.bak") { fail("there is a backup") }"#,
    ] {
        let project = Project::with(&format!("rule.r.check = '{script}'"));
        project.commit();
        project.change("touch a.bak b.bak");
        for (change, code) in [
            ("touch other", 0),
            ("touch c.bak", 1),
            ("rm b.bak c.bak", 0),
        ] {
            project.run("sh", &["-ec", change]).exits(0);
            assert_eq!(since(&project, "HEAD").code, code, "{script}: {change}");
        }
    }
    let project =
        Project::with(r#"rule.r.check = 'fail(`${glob("*.py").len()} tests, and 5 are needed`)'"#);
    project.commit();
    project.change("touch a.py b.py");
    project.change("rm b.py");
    since(&project, "HEAD~1").exits(1);
}

#[test]
fn an_acceptance_that_has_run_out_fails_whatever_the_change_is() {
    need!("git");
    let project = Project::with_old_drift();
    project.truth(&["accept", "--until", "2020-01-01"]).exits(0);
    project.commit();
    since(&project, "HEAD")
        .exits(1)
        .says("it was accepted until");
}

#[test]
fn what_the_other_side_of_a_merge_had_is_not_new() {
    need!("git");
    let project = Project::with_old_drift();
    project.change("git branch topic; git mv app/orders.py app/sales.py");
    project.change("git switch -q topic; touch a");
    project.git(&["merge", "-q", "--no-commit", "--no-ff", "main"]);
    for revision in ["main", "HEAD"] {
        since(&project, revision).exits(0);
    }
    project.write("README.md", "[a](gone.md)\n");
    assert_eq!(since(&project, "main").new_lines(), ["README.md:1"]);
}

#[test]
fn a_hook_that_was_never_executable_is_not_new() {
    need!("git");
    let hooks = r#"{"hooks": {"Stop": [{"command": "./guard.sh"}]}}"#;
    let project = Project::new();
    project.write(".claude/settings.json", hooks);
    project.write("guard.sh", "");
    project.commit();
    project.write(".claude/settings.json", format!("\n{hooks}"));
    since(&project, "HEAD").exits(0).says("not executable");
}

#[test]
fn a_submodule_in_a_server_makes_no_old_route_new() {
    need!("git");
    let project = Project::new();
    project.write("AGENTS.md", "`GET /api/cart`\n\n`GET /api/tax`\n");
    project.write("web/package.json", r#"{"dependencies": {"next": "15"}}"#);
    for name in ["cart", "tax", "fee"] {
        project.write(
            &format!("web/app/api/{name}/route.ts"),
            "export function GET() {}",
        );
    }
    project.commit();
    project.change("git init -q web/app/ads && git -C web/app/ads -c user.name=a -c user.email=a@b commit -q --allow-empty -m a");
    project.change("rm -r web/app/api/cart");
    project.change("rm -r web/app/api/tax");
    assert_eq!(
        since(&project, "HEAD~1").exits(1).new_lines(),
        ["AGENTS.md:3"]
    );
}

#[test]
fn a_doubt_that_a_whole_run_lets_pass_is_no_error_of_a_change() {
    need!("git");
    let project = Project::new();
    project.write(
        "AGENTS.md",
        "Keep the old `app/cart.py` working.\n\nSee `lib/tax.py`.\n",
    );
    project.write("app/cart.py", "cart");
    project.write("lib/tax.py", "tax");
    project.commit();
    project.change("rm app/cart.py");
    assert_eq!(project.check(&[]).exits(0).statuses(), ["unknown", "pass"]);
    assert_eq!(
        since(&project, "HEAD~1").exits(0).statuses(),
        ["unknown", "skip"]
    );
    project.check(&["--since", "HEAD~1", "--strict"]).exits(2);
}
