//! Paths, symbols, flags and commands.

use crate::need;
use crate::support::Project;

/// Claims each reference as this kind, and compares its status.
#[track_caller]
fn assert_statuses(project: &Project, kind: &str, expected: &[(&str, &str)]) {
    project.manifest(
        &expected
            .iter()
            .fold("[memory]\n".to_owned(), |text, (name, _)| {
                format!("{text}'{name}' = '{kind}'\n")
            }),
    );
    let statuses = project.check(&[]).statuses();
    assert_eq!(
        expected
            .iter()
            .map(|(name, _)| *name)
            .zip(statuses.iter().map(String::as_str))
            .collect::<Vec<_>>(),
        expected
    );
}

#[test]
fn a_path_is_there_in_its_own_case_and_inside_the_root() {
    let project = Project::new();
    project.write("app/[id]/Page.tsx", "");
    std::os::unix::fs::symlink("/etc", project.root.join("out")).unwrap();
    let expected = [
        ("app/[id]/Page.tsx", "pass"),
        ("app/**/*.tsx", "pass"),
        ("/etc", "pass"),
        ("app/[id]/page.tsx", "fail"),
        ("src/Page.tsx", "fail"),
        ("out/passwd", "fail"),
        ("..", "fail"),
    ];
    assert_statuses(&project, "path", &expected);
    project
        .check(&[])
        .says("letter case matters")
        .says("did you mean `app/[id]/Page.tsx`?")
        .says("memory/outside-root");
}

#[test]
fn only_code_proves_a_symbol() {
    need!("git");
    let project = Project::new();
    project.write(
        "cart.py",
        "class Cart:\n    \"\"\"inDocstring\"\"\"\n    def add(self): pass  # inComment\n",
    );
    project.write("other.py", "def elsewhere(): pass\n");
    for (file, text) in [
        ("NOTES.md", "inProse"),
        ("a.js", "$dollar"),
        ("dist/a.js", "built()"),
        (".gitignore", "gen/"),
        ("gen/a.js", "ignored()"),
        ("build/b.py", "tracked"),
    ] {
        project.write(file, text);
    }
    project.commit();
    project.git(&["rm", "-rq", "--cached", "dist"]);
    let gone = [
        "Car",
        "dollar",
        "inDocstring",
        "inComment",
        "inProse",
        "built",
        "ignored",
        "Cart.remove",
        "Basket.add",
    ]
    .map(|name| (name, "fail"));
    assert_statuses(
        &project,
        "symbol",
        &[
            &[
                ("Cart.add()", "pass"),
                ("cart::Cart", "pass"),
                ("tracked", "pass"),
                ("Cart.elsewhere", "unknown"),
            ],
            &gone[..],
        ]
        .concat(),
    );
}

#[test]
fn a_saved_report_does_not_prove_what_it_names() {
    let project = Project::with("[memory]\nloadAll = \"symbol\"\n");
    project.write("a.js", "");
    let mut saved: Vec<_> = [
        "human",
        "json",
        "sarif",
        "junit",
        "github",
        "markdown",
        "prometheus",
    ]
    .map(|format| project.truth(&["check", "--format", format]).stdout)
    .into();
    saved.push(format!(
        "make: entering\r\n{}make: failed",
        project.truth(&["check", "--color", "always"]).stdout
    ));
    saved.push(
        project
            .truth(&["ref", "symbol", "loadAll", "--format", "json"])
            .stdout,
    );
    saved.push(project.truth(&["snapshot"]).stdout);
    for text in saved {
        assert!(text.contains("loadAll"), "{text}");
        project.write("saved", &text);
        assert_eq!(project.check(&[]).results(), ["memory/stale"], "{text}");
    }
}

#[test]
fn another_manifest_or_an_editors_backup_proves_nothing() {
    let project = Project::with("[memory]\nloadAll = \"symbol\"\n");
    project.write("a.js", "");
    for file in [
        "truth.prod.toml",
        "ci.truth.toml",
        "truth-ci.toml",
        "a.js~",
        "#a.js#",
    ] {
        project.write(file, "loadAll = 1");
    }
    assert_eq!(project.check(&[]).results(), ["memory/stale"]);
    project.write("ground_truth.toml", "loadAll = 1");
    assert_eq!(project.check(&[]).results(), ["pass"]);
}

#[test]
fn the_search_can_be_narrowed_and_a_truncated_search_is_undecided() {
    let project = Project::with(concat!(
        "[defaults.memory]\n\
         kind = \"symbol\"\n\
         subject = \"run\"\n\
         [memory]\n\
         a = { in = \"src\" }\n\
         b = { in = \"lib/**\" }\n\
         c = { ignore = \"**/*.go\", no_extension = false }\n",
        "d = { extensions = \".rs\", no_extension = [\"Makefile\"] }\n\
         e = { max_files = 1, in = [\"lib\", \"src\"] }\n\
         f = { exists = false }\n\
         g = { defined = true, in = \"src\" }\n",
    ));
    for (file, text) in [
        ("lib/a.rs", ""),
        ("src/b.go", "run()"),
        ("Makefile", "run:"),
    ] {
        project.write(file, text);
    }
    assert_eq!(
        project.check(&[]).results(),
        [
            "pass",
            "memory/stale",
            "memory/stale",
            "pass",
            "memory/undecided",
            "memory/unexpected",
            "memory/stale"
        ]
    );
}

#[test]
fn a_flag_is_a_whole_token_or_derived_by_a_parser() {
    let project = Project::new();
    project.write(
        "a.rs",
        "struct A {\n\
         \x20   /// Doc\n\
         \x20   #[arg(short, long)]\n\
         \x20   pub dry_run: bool,\n\
         \x20   plain: bool,\n\
         \x20   #[arg(long = \"other\")]\n\
         \x20   renamed: bool,\n\
         }\n",
    );
    project.write(
        "b.go",
        "cmd.Flags().BoolP(\"keep-going\", \"k\", false, \"\")\nprint(\"quoted\")\n",
    );
    project.write(
        "c.py",
        "import typer\n\
         def main(max_age: int = 3, color: bool = True):\n\
         \x20   local = 1\n\
         p.add_argument('--force-with-lease')\n",
    );
    project.write("d.js", "program.option('-o, --out-dir <dir>')\n");
    let held = [
        "--dry-run",
        "-d",
        "--other",
        "--keep-going",
        "-k",
        "--max-age",
        "--no-color",
        "--out-dir=x",
        "-o",
    ]
    .map(|flag| (flag, "pass"));
    let gone = [
        "--plain",
        "--renamed",
        "--quoted",
        "--local",
        "--force",
        "-f",
        "--dry",
    ]
    .map(|flag| (flag, "fail"));
    assert_statuses(&project, "flag", &[&held[..], &gone].concat());
}

#[test]
fn commands_are_read_and_never_run() {
    let project = Project::new();
    project.write(
        "Makefile",
        "include mk/*.mk\nV := 1\nbuild: ; $(shell touch ran)\nrun-%:\n",
    );
    project.write("mk/ci.mk", "release:\n");
    project.write(
        "justfile",
        "set quiet\nalias t := test\n@test *args:\n  echo\nv := '1'\n",
    );
    project.write(
        "package.json",
        r#"{"scripts": {"lint": ""}, "devDependencies": {"vitest": "1"}}"#,
    );
    project.write(
        "web/package.json",
        r#"{"name": "@shop/web", "scripts": {"dev": ""}}"#,
    );
    project.write("web/Makefile", "serve:\n");
    let held = [
        "make -j 4 build release V=2",
        "make -C web serve",
        "just t a",
        "cd web && npm run dev",
        "pnpm --filter @shop/web dev",
        "yarn workspace web dev",
        "bun run lint",
    ];
    let gone = [
        "make V",
        "make serve",
        "just v",
        "npm run dev",
        "npm test",
        "pnpm -F none dev",
        "npm run vitest",
    ];
    let open = [("make run-x", "unknown"), ("yarn vitest", "unknown")];
    assert_statuses(
        &project,
        "command",
        &[
            &held.map(|command| (command, "pass"))[..],
            &gone.map(|command| (command, "fail")),
            &open,
        ]
        .concat(),
    );
    assert!(!project.root.join("ran").exists());
}

#[test]
fn ref_answers_for_one_reference() {
    let project = Project::new();
    project.write("a.js", "load(); load(); // load\n");
    let found = project
        .truth(&["ref", "symbol", "load", "--format", "json"])
        .exits(0)
        .json();
    assert_eq!(
        (&found["foundIn"][0], &found["matchCount"]),
        (&"a.js".into(), &2.into())
    );
    project
        .truth(&["ref", "flag", "--gone"])
        .exits(1)
        .says("`--gone` is not in the code");
    project.truth(&["ref", "command", "ls"]).exits(2);
}
