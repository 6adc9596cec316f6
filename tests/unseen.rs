//! An observation that fails is never a pass, and never "gone".
#![cfg(target_os = "linux")]

use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::need;
use crate::support::{Project, Run, TRUTH, is_root, require, which};

const NOTES: &str = "See `src/cart.ts` and [the guide](docs/guide.md).\n";

/// A project in which something has just been removed or renamed. `stale` cites it.
fn drifted(stale: &str) -> Project {
    let project = Project::new();
    project.write("AGENTS.md", format!("{NOTES}{stale}\n"));
    project.write("docs/guide.md", "# Guide\n");
    project.write("src/cart.ts", "export function sumBasket() {}\n");
    project.write("src/router.ts", "export const routes = 1;\n");
    project.write("lib/src/router.ts", "export const other = 2;\n");
    project.write("lib/tax.ts", "export function taxRate() {}\n");
    project.write("legacy/old.ts", "");
    project.write("Makefile", "include ci.mk\n");
    project.write("ci.mk", "release:\n");
    project.commit();
    project.write("src/cart.ts", "export function total() {}\n");
    project.write("ci.mk", "publish:\n");
    project.git(&["rm", "-q", "legacy/old.ts", "src/router.ts"]);
    project.commit();
    for _ in 0..2 {
        project.git(&["commit", "-q", "--allow-empty", "-m", "later"]);
    }
    project
}

const NEED_HISTORY: [&str; 3] = [
    "Call `sumBasket()`.",
    "It is in `legacy/old.ts`.",
    "It is in `src/router.ts`.",
];

fn clone(project: &mut Project, option: &str) {
    project.git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", project.root.display());
    project.git(&["clone", "-q", option, &url, "../clone"]);
    project.root.set_file_name("clone");
}

/// Puts a git on `PATH` that runs `script` for the commands that match `pattern`.
fn break_git(project: &mut Project, pattern: &str, script: &str) {
    let git = which("git").unwrap();
    let choose = format!(
        "case \"$*\" in {pattern}) {script};; esac\nexec {} \"$@\"",
        git.display()
    );
    project.program("git", &choose);
}

/// Runs a check as a user who owns nothing here, but whom git trusts.
fn check_as_nobody(project: &Project) -> Run {
    project.run("chmod", &["755", ".."]).exits(0);
    project.write("../home/.gitconfig", "[safe]\ndirectory = *\n");
    // A copy by this process could still be open in a child that another test is starting.
    project.run("cp", &[TRUTH, "../truth"]).exits(0);
    let nobody = ["--reuid=65534", "--regid=65534", "--clear-groups"];
    project.run(
        "setpriv",
        &[&nobody[..], &["../truth", "check", "--format", "json"]].concat(),
    )
}

fn close(project: &Project, path: &str) {
    std::fs::set_permissions(project.root.join(path), Permissions::from_mode(0o700)).unwrap();
}

/// The run has a claim of this status, and tells the user this remedy.
#[track_caller]
fn assert_is_told(run: &Run, status: &str, remedy: &str) {
    assert!(
        run.statuses().iter().any(|found| found == status),
        "{}",
        run.output
    );
    assert!(run.json()["score"].as_u64().unwrap() < 100);
    run.says(remedy);
}

#[test]
fn drift_that_needs_history_is_undecided_without_it() {
    need!("git");
    type Obstacle = fn(&mut Project);
    let obstacles: [(Obstacle, &str); 4] = [
        (|project| clone(project, "--depth=1"), "fetch-depth: 0"),
        (|project| _ = project.set("PATH", "/none"), "install git"),
        (
            |project| _ = project.run("rm", &["-rf", ".git"]),
            "git clone",
        ),
        (
            |project| _ = project.run("sh", &["-c", "rm -rf .git; git init"]),
            "commit the project",
        ),
    ];
    for stale in NEED_HISTORY {
        for (arrange, remedy) in obstacles {
            let mut project = drifted(stale);
            project.check(&[]).exits(1);
            arrange(&mut project);
            // Only history that can be fetched is asked for.
            let code = if remedy.starts_with("fetch") { 2 } else { 0 };
            assert_is_told(project.check(&[]).exits(code), "unknown", remedy);
            project.check(&["--strict"]).exits(2);
        }
    }
}

#[test]
fn a_blobless_clone_knows_its_paths_and_not_its_old_symbols() {
    need!("git");
    let mut project = drifted(&NEED_HISTORY[..2].join(" "));
    clone(&mut project, "--filter=blob:none");
    let run = project.check(&[]);
    assert_eq!(
        run.says("without `--filter`").statuses(),
        ["pass", "pass", "unknown", "fail"]
    );
}

#[test]
fn a_failure_of_any_git_command_never_turns_drift_into_a_pass() {
    need!("git");
    let commands = [
        "ls-files",
        "rev-parse",
        "' log '",
        "diff-index",
        "diff-tree",
        "cat-file",
        "grep",
    ];
    for stale in NEED_HISTORY {
        let mut project = drifted(stale);
        for command in commands {
            break_git(
                &mut project,
                &format!("*{command}*"),
                "echo fatal: broken >&2; exit 128",
            );
            let run = project.check(&[]);
            assert_ne!(run.code, 0, "{command} for {stale}: {}", run.output);
        }
        break_git(&mut project, "*", "echo fatal: broken >&2; exit 128");
        assert_is_told(project.check(&[]).exits(2), "error", "fatal: broken");
    }
}

#[test]
fn no_setting_of_git_changes_the_report() {
    need!("git");
    let mut project = drifted(&NEED_HISTORY.join(" "));
    let expected = project.check(&[]).exits(1).stdout.clone();
    project.write("../home/ignored", "lib/\n");
    project.write(".git/info/attributes", "*.md -diff\n");
    project.write(
        "../home/.gitconfig",
        "[log]\nshowRoot = false\nfollow = true\ndiffMerges = off\nshowSignature = true\n\
         [diff]\nnoprefix = true\nrenames = copies\nrenameLimit = 1\norderFile = /none\nexternal = false\n\
         [core]\nabbrev = 20\nquotePath = true\nexcludesFile = ~/ignored\nbigFileThreshold = 1\n\
         [color]\nui = always\ndiff = always\n[i18n]\nlogOutputEncoding = UTF-16\n\
         [format]\npretty = oneline\n[grep]\npatternType = fixed\n",
    );
    project.set("GIT_ICASE_PATHSPECS", "1");
    assert_eq!(project.check(&[]).stdout, expected);
}

#[test]
fn many_references_with_one_cause_are_one_line() {
    need!("git");
    let names: Vec<_> = (0..30)
        .map(|number| format!("`sumBasket{number}x()`"))
        .collect();
    let mut project = drifted(&names.join(" "));
    clone(&mut project, "--depth=1");
    let run = project.truth(&["check"]);
    run.says("cannot check 30 claims (`sumBasket0x()`, ")
        .says("30 undecided");
    assert_eq!(run.output.lines().count(), 7, "{}", run.output);
    assert_eq!(
        project
            .truth(&["check", "-v"])
            .output
            .matches("clone is shallow")
            .count(),
        30
    );
}

#[test]
fn a_file_past_the_size_limit_leaves_a_missing_symbol_undecided() {
    need!("git");
    let project = drifted(NEED_HISTORY[0]);
    let seed = project.write("seed.sql", "select 1;\n".repeat(10_000));
    File::options()
        .write(true)
        .open(seed)
        .unwrap()
        .set_len(65 << 20)
        .unwrap();
    assert_is_told(
        &project.check(&[]),
        "unknown",
        "`seed.sql` cannot be read: it is over the limit",
    );
}

#[test]
fn what_cannot_be_read_is_an_error_for_all_that_depends_on_it() {
    need!("git", "setpriv");
    require("root", is_root());
    for (closed, stale, manifest) in [
        ("lib/tax.ts", "Call `sumBasket()`.", None),
        ("lib", "", None),
        ("Makefile", "Run `make release`.", None),
        ("ci.mk", "Run `make release`.", None),
        (
            "lib",
            "",
            Some("memory.'lib/tax.ts' = { kind = 'path', exists = false }"),
        ),
        (
            "lib",
            "",
            Some("memory.'**/tax.ts' = { kind = 'path', exists = false }"),
        ),
        (
            "lib",
            "",
            Some("memory.taxRate = { kind = 'symbol', in = 'lib/*.ts', exists = false }"),
        ),
        ("lib", "", Some("instruction.'**/tax.ts' = {}")),
        ("lib", "", Some("import.'**/*.md' = {}")),
        ("lib", "", Some("include = '**/truth.toml'")),
        (
            "lib",
            "",
            Some("rule.r.check = 'glob(\"**/tax.ts\").is_empty()'"),
        ),
        ("lib", "", Some("rule.r.check = '!exists(\"lib/tax.ts\")'")),
        (
            "lib",
            "",
            Some("rule.r.check = '!source_files().contains(\"lib/tax.ts\")'"),
        ),
        (
            "lib",
            "",
            Some("rule.r.check = 'try { read_text(\"lib/tax.ts\"); fail(\"x\") } catch {}'"),
        ),
    ] {
        let project = drifted(stale);
        manifest.map(|text| project.manifest(text));
        close(&project, closed);
        assert_is_told(
            check_as_nobody(&project).exits(2),
            "error",
            "permission denied",
        );
    }
}

#[test]
fn a_checkout_that_git_refuses_says_how_to_trust_it() {
    need!("git");
    let mut project = drifted(NEED_HISTORY[0]);
    project.set("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    assert_is_told(project.check(&[]).exits(2), "error", "safe.directory");
}

#[test]
fn a_sparse_checkout_gives_the_report_of_a_whole_one() {
    need!("git");
    let project = drifted(&NEED_HISTORY.join(" "));
    project.manifest(
        "import.'**/*.md' = {}\nrule.r.check = 'glob(\"lib/**/*.ts\").len() == 2'\n\
         [memory]\n'lib/*.ts' = 'path'\n'lib/' = 'path'\n'lib/none.ts' = 'path'\n\
         taxRate = { kind = 'symbol', exists = false }\n",
    );
    project.truth(&["pin", "docs/guide.md"]).exits(0);
    let whole = project.check(&[]).exits(1).stdout.clone();
    project.git(&["sparse-checkout", "set", "src"]);
    assert!(!project.root.join("lib").exists());
    assert_eq!(project.check(&[]).stdout, whole);
}

#[test]
fn a_submodule_that_is_not_checked_out_is_undecided() {
    need!("git");
    let library = drifted("");
    let mut project = drifted("Read [the rates](shared/lib/tax.ts).");
    let url = library.root.to_str().unwrap();
    project.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "-q",
        "add",
        url,
        "shared",
    ]);
    project.manifest(
        "import.'AGENTS.md' = {}\nimport.'shared/AGENTS.md' = {}\n\
         memory.'make -C shared publish' = 'command'\nmemory.'shared/*/tax.ts' = 'path'\n",
    );
    project.commit();
    project.check(&["--strict"]).exits(0);
    clone(&mut project, "--no-recurse-submodules");
    let run = project.check(&[]);
    run.exits(2).says("git submodule update --init");
    assert_eq!(run.statuses()[2..], ["unknown"; 4]);
}

#[test]
fn tracked_files_in_a_folder_named_like_build_output_are_never_lost() {
    need!("git");
    let project = Project::with(
        "include = ['*/**/truth.toml']\n[rule]\nr.check = 'glob(\"**/Dockerfile\").len() == 1'",
    );
    project.write("services/api/truth.toml", "env.PATH = {}");
    project.write("services/build/truth.toml", "env.UNSET = {}");
    project.write("build/Dockerfile", "");
    project.commit();
    project.write("services/dist/truth.toml", "not a manifest");
    project.write("dist/Dockerfile", "");
    assert_eq!(project.check(&[]).statuses(), ["pass", "pass", "fail"]);
    project.write(".git/index", "damaged");
    project.check(&[]).exits(2);
}

#[test]
fn documents_that_git_could_not_list_are_not_passed_over() {
    need!("git");
    let project = Project::new();
    project.write("README.md", "[a](docs/build/a.md)");
    project.write("docs/build/a.md", "[b](gone.md)");
    project.commit();
    project.check(&["--docs"]).exits(1);
    project.write(".git/index", "damaged");
    project.check(&["--docs"]).exits(2);
}

#[test]
fn odd_source_files_do_not_hide_a_symbol() {
    let definition = "function legacyLogin() {}\n";
    let manifest = "memory.legacyLogin = { kind = 'symbol', exists = false }";
    for oddity in ["let zero = '\0';", "let shown = `\nPASS  a · b`;"] {
        let project = Project::with(manifest);
        project.write("a.js", format!("{definition}{oddity}"));
        assert_eq!(project.check(&[]).results(), ["memory/unexpected"]);
    }
    let project = Project::with(manifest);
    let script = format!("echo '{definition}' > $(printf 'caf\\351.js')");
    project.run("sh", &["-c", &script]).exits(0);
    project.check(&[]).exits(2).says("its name is not UTF-8");
}

#[test]
fn a_broken_task_file_does_not_excuse_a_skills_command() {
    need!("git");
    let project = Project::new();
    project.write("package.json", "{bad");
    project.write(
        ".claude/skills/a/SKILL.md",
        "Run `npm run deploy:prod`.\n\nSee [it](../../../package.json).",
    );
    project.commit();
    project.check(&[]).exits(2).says("deploy:prod");
}

#[test]
fn a_link_that_cannot_be_followed_may_lead_to_a_mount() {
    need!("setpriv");
    require("root", is_root());
    let project = Project::with("mount.'closed/link' = false");
    project
        .run("sh", &["-c", "mkdir closed; ln -s /proc closed/link"])
        .exits(0);
    close(&project, "closed");
    project.check(&[]).exits(1);
    check_as_nobody(&project).exits(2);
}

#[test]
fn a_score_that_is_low_only_through_errors_is_no_drift() {
    let project = Project::with("[env]\nPATH = {}\nA = { from = '.env.none' }");
    project.check(&["--min-score", "80"]).exits(2);
}

#[test]
fn a_slip_in_a_variable_does_not_pass_when_git_fails() {
    need!("git");
    let mut project = Project::new();
    project.write("a.js", "const size = process.env.PAGE_SIZE;");
    project.write("Dockerfile", "FROM node\nARG PAGE_SIZE\n");
    project.write(".env.example", "PAGE_SIZE=1\n");
    project.commit();
    project.change("sed -i s/SIZE/SIEZ/ a.js");
    assert_eq!(project.check(&[]).results(), ["env/unread"]);
    break_git(&mut project, "*diff-tree*", "exit 1");
    assert_eq!(project.check(&[]).results(), ["env/error"]);
}

#[test]
fn a_lost_prefix_is_undecided_while_a_proxy_may_be_in_a_file_that_was_not_searched() {
    need!("git");
    let project = Project::new();
    project.write("main.js", "const app = require('express')();\n['a', 'b', 'c'].forEach((name) => app.get(`/api/${name}`, f));\napp.listen(1);");
    project.write(
        "web.js",
        "fetch('/api/a');\nfetch('/api/b');\nfetch('/api/c');",
    );
    project.commit();
    project.change("sed -i s,/api,, main.js");
    assert_eq!(project.check(&[]).results(), ["route/ghost"; 3]);
    project.write("proxy.conf", "listen 80;\n".repeat(7 << 20));
    assert_eq!(project.check(&[]).results(), ["route/undecided"; 3]);
}

#[test]
fn a_data_file_is_undecided_while_code_that_may_write_it_was_not_searched() {
    need!("git");
    let project = Project::new();
    project.write("AGENTS.md", "Each run fills `steps.json`.");
    project.write("runs/1/steps.json", "{}");
    project.commit();
    project.change("rm -r runs");
    assert_eq!(project.check(&[]).statuses(), ["fail"]);
    project.write("main.py", "count = 1\n".repeat(7 << 20));
    assert_is_told(&project.check(&[]), "unknown", "`main.py` cannot be read");
}
