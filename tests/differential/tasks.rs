//! Commands, against make, just, npm, pnpm and yarn.

use super::{pick, random};
use crate::need;
use crate::support::{Project, Run};

/// Every task prints this, so that a program which finds nothing to do does not count as running it.
const MARK: &str = "it-ran";

/// Asserts that no command which runs is called stale, and none which does not is passed. Returns
/// the commands that were left undecided.
pub fn assert_agrees(project: &Project, commands: &[String], input: &str) -> Vec<String> {
    let claims = commands
        .iter()
        .map(|command| format!("'{command}' = 'command'\n"));
    project.manifest(&format!("[memory]\n{}", claims.collect::<String>()));
    let mut undecided = Vec::new();
    for (command, status) in commands.iter().zip(project.check(&[]).statuses()) {
        let real: Run = project.run("sh", &["-c", command]);
        let runs = real.code == 0 && real.output.contains(MARK);
        let expected = if runs { "pass" } else { "fail" };
        if status == "unknown" {
            undecided.push(command.clone());
        } else {
            assert_eq!(status, expected, "`{command}` on\n{input}\n{}", real.output);
        }
    }
    undecided
}

pub fn owned(commands: &[&str]) -> Vec<String> {
    commands.iter().map(ToString::to_string).collect()
}

/// In a fragment, `N1` and `N2` stand for new names, and `RUN` for a recipe's line.
fn generate(fragments: &[&str], recipe: &str) -> (String, Vec<String>) {
    let mut text = String::new();
    let mut names = Vec::new();
    for (number, fragment) in fragments.iter().enumerate() {
        let mut fragment = fragment
            .replace("RUN", recipe)
            .replace("VAR", &format!("V{number}"));
        for (stand_in, letter) in [("N1", 'a'), ("N2", 'b')] {
            if fragment.contains(stand_in) {
                let name = format!("{letter}{number}");
                fragment = fragment.replace(stand_in, &name);
                names.push(name);
            }
        }
        text.extend([&fragment, "\n"]);
    }
    (text, names)
}

/// All the fragments in order, and then some random selections.
fn mixes<'a>(fragments: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut random = random();
    let mut mix = || (0..8).map(|_| pick(&mut random, fragments)).collect();
    let generated: Vec<_> = (0..12).map(|_| mix()).collect();
    [vec![fragments.to_vec()], generated].concat()
}

const MAKE_FRAGMENTS: &[&str] = &[
    "N1:\nRUN",
    "N1 N2:: ## help: a=b\nRUN",
    "N1 \\\n  N2 :\nRUN",
    "N1 N2 &:\nRUN",
    "./N1: ; @echo it-ran",
    "N1: ; @A=b echo it-ran",
    "N1: ARGS=1",
    "N1: ARGS = $(HOME)",
    "N1: export ARGS := a:b\nN2:\nRUN",
    "N1: $(NONE:x=y)\nRUN",
    ".PHONY: N1 N2\nN1:\nRUN",
    "# N1:",
    "N1:\nRUN\n\t@true N2: x",
    "define VAR\nN1:\nRUN\nendef",
    "override define VAR =\ndefine INNER\nendef\nN1:\nendef",
    "export define VAR\nN1:\nendef",
    "VAR = N1:",
    "VAR := N1\nVAR += N2\n$(VAR):\nRUN",
    "VAR = N1\nVAR ?= N2\n${VAR}:\nRUN",
    "VAR_LATE = N1\nVAR = $(VAR_LATE)\nVAR_LATE = N2\n$(VAR):\nRUN",
    "VAR = N1\nVAR = N2\n$(VAR):\nRUN",
    "VAR = 1\n\tVAR_INDENTED = N1\n$(VAR_INDENTED):\nRUN",
    "ifneq (N1 :x,y)\nN2:\nRUN\nendif",
    "vpath N1 N2:lib",
    "$(info N1: hello)",
    "-include N1.mk",
    "export VAR",
];

#[test]
fn targets_are_those_that_make_builds() {
    need!("make");
    for fragments in mixes(MAKE_FRAGMENTS) {
        let (text, names) = generate(&fragments, "\t@echo it-ran");
        let project = Project::new();
        project.write("Makefile", &text);
        let commands: Vec<_> = names.iter().map(|name| format!("make {name}")).collect();
        assert_eq!(assert_agrees(&project, &commands, &text), [""; 0]);
    }
}

#[test]
fn what_only_make_can_work_out_is_never_called_stale() {
    need!("make");
    for text in [
        ".DEFAULT:\n\t@echo it-ran",
        "%:\n\t@echo it-ran",
        "$(addsuffix t,lin):\n\t@echo it-ran",
        "NAME != echo lint\n$(NAME):\n\t@echo it-ran",
        "define RULE\n$(1): ; @echo it-ran\nendef\n$(call RULE,lint)",
        "define RULE\n$(1):\n\t@echo it-ran\nendef\n$(eval $(call RULE,lint))",
        "-include made\nmade:\n\t@echo 'lint: ; @echo it-ran' > made",
        "include Makefile.common",
    ] {
        let project = Project::new();
        project.write("Makefile", text);
        let commands = owned(&["make lint"]);
        assert_eq!(assert_agrees(&project, &commands, text), commands, "{text}");
    }
}

#[test]
fn makes_options_and_includes_are_read_as_make_reads_them() {
    need!("make");
    let project = Project::new();
    project.write(
        "Makefile",
        "include $(wildcard mk/*.mk)\nCC = @echo it-ran\nall:\n\t@echo it-ran\n",
    );
    project.write("mk/ci.mk", "ci:\n\t@echo it-ran\n");
    project.write(
        "web/GNUmakefile",
        ".RECIPEPREFIX = >\nserve:\n>@echo it-ran gone: x\n",
    );
    project.write("hello.c", "");
    let commands = owned(&[
        "make -sC . all",
        "make -sCweb serve",
        "make -C web gone",
        "make -C web all",
        "make --directory web -j 4 -l 2.5 serve",
        "make -sf mk/ci.mk ci",
        "make -f mk/ci.mk all",
        "make -f mk/ci.mk -f web/GNUmakefile ci serve",
        "make --include-dir mk -W x V=1 ci",
        "make -- all gone",
        "make hello",
    ]);
    assert_eq!(assert_agrees(&project, &commands, ""), [""; 0]);
}

const JUST_FRAGMENTS: &[&str] = &[
    "N1:\nRUN",
    "@N1: # N2:\nRUN",
    "[private]\nN1:\nRUN",
    "N1 a='x:=y z':\nRUN",
    "N1 $a=\"\\\":\" b=('c' + 'd'):\nRUN",
    "N1 *rest:\nRUN",
    "N1 a='1' \\\n  b='2':\nRUN",
    "alias N1 := N2\nN2 a='':\nRUN",
    "N1 := 'N2: x'",
    "export N1 := '''\nN2:\n'''",
    "VAR := \"\"\"\nN1:\n\"\"\"",
    "N1 := if 'a' == 'b' { 'c' } else { 'N2:' }",
    "N1:\nRUN\n    # it's N2: x",
    "import? 'N1.just'",
];

#[test]
fn recipes_are_those_that_just_runs() {
    need!("just");
    for fragments in mixes(JUST_FRAGMENTS) {
        let (text, names) = generate(&fragments, "    @echo it-ran");
        let project = Project::new();
        project.write(
            "justfile",
            format!("set fallback := false\nlast:\n    @true\n{text}"),
        );
        let endings = ["", " gone", " last", " x y gone"];
        let with_endings = |name: &String| endings.map(|ending| format!("just {name}{ending}"));
        let commands: Vec<_> = names.iter().flat_map(with_endings).collect();
        assert_eq!(assert_agrees(&project, &commands, &text), [""; 0]);
    }
}

#[test]
fn justs_options_and_folders_are_read_as_just_reads_them() {
    need!("just");
    let project = Project::new();
    project.write(
        "justfile",
        "import 'ci.just'\nmod sub\nk := ''\nbuild:\n  @echo it-ran\n",
    );
    project.write("ci.just", "ci:\n  @echo it-ran\n");
    project.write("sub/justfile", "gen:\n  @echo it-ran\n");
    let commands = owned(&[
        "just --set k v build",
        "just --color never k=v build ci",
        "just --set k build gone",
        "just sub/gen",
        "just sub/ gen",
        "just sub/build",
        "just -f ci.just -d . ci",
        "just -f ci.just build",
        "just sub gen",
    ]);
    assert_eq!(assert_agrees(&project, &commands, ""), ["just sub gen"]);
}

/// A workspace in which each package has a random half of the scripts.
fn monorepo() -> Project {
    let mut random = random();
    let project = Project::new();
    for (folder, name) in [
        (".", "root"),
        ("apps/web", "@shop/web"),
        ("apps/api", "api"),
        ("old", "old"),
    ] {
        let mut scripts = serde_json::json!({ "all": format!("echo {MARK}") });
        let own = folder.rsplit('/').next().unwrap().replace('.', "top");
        for script in ["lint", "test", &own] {
            if script == own || random.bool() {
                scripts[script] = format!("echo {MARK}").into();
            }
        }
        let mut package =
            serde_json::json!({ "name": name, "version": "1.0.0", "scripts": scripts });
        if name == "root" {
            package["workspaces"] = serde_json::json!(["apps/*"]);
        }
        project.write(&format!("{folder}/package.json"), package.to_string());
    }
    project.write("pnpm-workspace.yaml", "packages: ['apps/*']\n");
    project.write("apps/web/server.js", format!("console.log('{MARK}')"));
    project
}

/// `NAME` stands for each of some scripts in turn.
fn for_scripts(commands: &[&str]) -> Vec<String> {
    let mut random = random();
    let mut filled = Vec::new();
    for command in commands {
        let scripts = [
            "top",
            "web",
            pick(&mut random, &["all", "lint", "test", "old"]),
        ];
        filled.extend(scripts.map(|script| command.replace("NAME", script)));
    }
    filled.dedup();
    filled
}

#[test]
fn scripts_are_those_that_npm_runs() {
    need!("npm");
    let mut project = monorepo();
    project.set("npm_config_update_notifier", "false");
    let commands = for_scripts(&[
        "npm run --loglevel silent NAME",
        "npm run NAME --workspaces",
        "npm run NAME -w @shop/web -- -w api",
        "npm run NAME -w apps/web --workspace=api",
        "npm -ws run-script all",
        "npm run all -w apps",
        "npm run all -w gone",
        "npm --prefix apps/web run NAME",
        "npm t",
        "npm start",
        "npm start -w apps/web",
        "cd apps/web && npm restart",
    ]);
    assert_eq!(assert_agrees(&project, &commands, ""), [""; 0]);
}

#[test]
fn scripts_are_those_that_pnpm_runs() {
    need!("pnpm");
    let mut project = monorepo();
    project.set("npm_config_update_notifier", "false");
    let commands = for_scripts(&[
        "cd apps/web && pnpm -w run NAME",
        "pnpm -r run NAME",
        "pnpm --filter web run NAME",
        "pnpm -F \"./apps/*\" --reporter append-only NAME",
        "pnpm --filter gone run all",
        "pnpm -C apps/api run NAME",
        "cd apps/web && pnpm start",
        "pnpm --filter old run old",
    ]);
    assert_eq!(
        assert_agrees(&project, &commands, ""),
        ["pnpm --filter old run old"]
    );
}

#[test]
fn scripts_are_those_that_yarn_runs() {
    need!("yarn");
    let mut project = monorepo();
    project
        .set("YARN_ENABLE_TELEMETRY", "0")
        .set("YARN_ENABLE_NETWORK", "0");
    project.run("yarn", &["install"]).exits(0);
    let commands = for_scripts(&[
        "yarn NAME",
        "yarn workspace @shop/web run NAME --top-level",
        "yarn workspace gone all",
        "cd apps/web && yarn run -T NAME",
        "yarn --cwd apps/web NAME",
        "cd apps/web && yarn start",
    ]);
    assert_eq!(assert_agrees(&project, &commands, ""), [""; 0]);
}
