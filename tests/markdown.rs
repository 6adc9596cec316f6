//! What instruction files cite.

use crate::need;
use crate::support::Project;

fn shop(instructions: &str) -> Project {
    let project = Project::new();
    for (file, text) in [
        ("AGENTS.md", instructions),
        (
            "src/cart.ts",
            "export class CartStore { addItem() { return useMemo(); } }\n\
             export function loadCart() {}\n\
             program.option('--dry-run');\n",
        ),
        (
            "src/hooks/submit.ts",
            &"export const long = 'enough text for git to see that this file was moved';\n"
                .repeat(12),
        ),
        ("docs/setup guide.md", ""),
        ("run.sh", "git commit --no-verify\n"),
        ("package.json", r#"{"scripts": {"lint": ""}}"#),
        ("web/package.json", r#"{"scripts": {"dev": ""}}"#),
        (".gitignore", "src/gen.ts\n"),
    ] {
        project.write(file, text);
    }
    project
}

#[test]
fn history_says_where_each_thing_went() {
    need!("git");
    let project = shop(concat!(
        "The hook is `hooks/submit.ts:12`; see [setup](docs/setup%20guide.md#top).\n\n\
         | `loadCart()` | `CartStore.addItem` |\n\
         |-|-|\n\n",
        "Try `--dry-run`, `--no-verify` or `useMemo`. Also `loadCart()`.\n\n```sh\n$ ./run.sh && npm run lint\n```\n",
    ));
    project.commit();
    assert_eq!(project.check(&[]).exits(0).ids().len(), 10);
    project.git(&["mv", "src/hooks/submit.ts", "src/send.ts"]);
    project.commit();
    project.git(&["mv", "src/send.ts", "src/post.ts"]);
    project.git(&["rm", "-q", "run.sh"]);
    project.write(
        "src/cart.ts",
        "export class CartStore { add() {} }\nexport function loadCartItems() {}\n",
    );
    project.commit();
    std::fs::remove_file(project.root.join("docs/setup guide.md")).unwrap();
    project.write("package.json", r#"{"scripts": {"lints": ""}}"#);
    let run = project.check(&[]);
    let stale_references = [
        ("hooks/submit.ts", "1:14"),
        ("docs/setup%20guide.md", "1:47"),
        ("loadCart()", "3:4"),
        ("loadCart()", "6:52"),
        ("CartStore.addItem", "3:19"),
        ("--dry-run", "6:6"),
        ("./run.sh", "9:3"),
        ("npm run lint", "9:15"),
    ];
    assert_eq!(
        run.exits(1).places(),
        stale_references.map(|(_reference, place)| format!("AGENTS.md:{place}"))
    );
    run.says("moved to `src/post.ts` in ")
        .says("removed since the last commit")
        .says("removed from `src/cart.ts` in ");
    assert_eq!(
        run.says("`loadCartItems` took its place")
            .says("`lints` took its place")
            .json()["ready_for_diagnosis"],
        true
    );
}

#[test]
fn without_history_only_near_misses_and_what_a_program_follows_are_decided() {
    let project = shop(
        "`src/cart.ts`, `src/card.ts`, `CartStore.dropItem`, `CartStor`, `structuredClone()`, `other.ts`, \
         @docs/none.md\n\n\
         \x20   node src/none.js\n",
    );
    let run = project.check(&[]);
    assert_eq!(
        run.says("did you mean `src/cart.ts`?").ids()[1..],
        [
            "src/card.ts",
            "CartStore.dropItem",
            "CartStor",
            "structuredClone()",
            "other.ts",
            "docs/none.md",
            "src/none.js"
        ]
        .map(|reference| format!("memory.{reference}"))
    );
    assert_eq!(
        run.statuses(),
        [
            "pass", "fail", "unknown", "fail", "unknown", "unknown", "fail", "unknown"
        ]
    );
}

#[test]
fn what_is_no_claim_is_left_out_with_its_reason() {
    need!("git");
    let project = shop(concat!(
        "`src/cart.ts` on Vue.js, `owner/repo`, `origin/main`, `/api/users`, `@scope/pkg`, `~/.config/a.json`, \
         `src/<name>.ts`, `*.test.ts`.\n",
        "`src/gen.ts` and `dist/a.js` come from the build. `src/old.ts` was removed. Use `src/cart.ts`, not \
         `src/basket.ts`.\n",
        "Read `docs/notes.md` if it exists. Create `docs/plan.md`. Name it well (e.g. `src/orders.ts`), as \
         `src/myFeature.ts`.\n",
        "~~`src/struck.ts`~~ [site](https://shop.test/a.md) `yarn tsc` `make <target>`\n\n",
        "```sh\nmkdir src/made/ && git checkout feat/x.ts  # make real calls\ncat > a <<EOF\nmake believe\nEOF\n```\n",
    ));
    project.commit();
    assert_eq!(project.check(&[]).exits(0).ids(), ["memory.src/cart.ts"]);
    project
        .truth(&["check", "-v"])
        .says("`src/gen.ts` at AGENTS.md:2:2: git ignores it")
        .says("`src/old.ts` at AGENTS.md:2:52: the text says that it is gone");
}

#[test]
fn a_drawn_tree_is_checked_unless_it_shows_something_else() {
    need!("git");
    let own = "```\n\
        shop/\n\
        ├── src/\n\
        │   ├── cart.ts   # the cart\n\
        │   ├── hooks/\n\
        │   └── orders/\n\
        │       └── index.ts\n\
        └── run.sh\n\
        ```\n";
    let indented = "```\nsrc/\n  cart.ts    the cart\n  totals.ts  the sums\n```\n";
    let foreign = "```\nplugin/\n├── main.py\n├── config.yaml\n└── run.sh\n```\n";
    let project = shop(&[own, indented, foreign].join("\n"));
    project.commit();
    assert_eq!(
        project.check(&[]).places(),
        [
            "AGENTS.md:6:9",  // `orders/`
            "AGENTS.md:14:3", // `totals.ts`
        ]
    );
}

#[test]
fn every_agents_files_are_found_once() {
    let project = shop("`src/a.ts`");
    for file in [
        "src/CLAUDE.md",
        "GEMINI.md",
        ".cursorrules",
        ".claude/rules/x/a.md",
        ".cursor/rules/a.mdc",
        ".github/copilot-instructions.md",
        ".github/instructions/a.instructions.md",
    ] {
        project.write(file, "`src/a.ts`");
    }
    project.write("README.md", "`src/a.ts`");
    std::os::unix::fs::symlink("AGENTS.md", project.root.join("CLAUDE.md")).unwrap();
    assert_eq!(project.check(&[]).statuses(), ["fail"; 8]);
}

#[test]
fn notes_outside_the_project_are_checked_against_it() {
    let project = shop("");
    project.write(
        "../notes/cart.md",
        "\u{feff}---\r\nfile: `src/meta.ts`\r\n---\r\n`src/cart.ts` and src/totals.ts\r\n",
    );
    assert_eq!(
        project.check(&["--import", "../notes"]).places(),
        ["../notes/cart.md:2:8", "../notes/cart.md:4:19"] // `src/meta.ts` and `src/totals.ts`
    );
}

#[test]
fn a_reference_can_be_silenced() {
    let project = shop(concat!(
        "`src/a.ts` <!-- truth: ignore -->\n\n\
         <!-- truth: ignore -->\n\n\
         `src/b.ts`\n\
         `src/c.ts`\n\n\
         <!-- truth: ignore src/d* -->\n\n",
        "<!-- truth: off -->\n\n`src/e.ts`\n\n<!-- truth: on -->\n\n`src/d.ts` `src/f.ts` `src/g.ts`\n",
    ));
    project.manifest("[import]\n'AGENTS.md' = { except = 'memory.src/f.ts' }");
    assert_eq!(
        project.check(&[]).ids(),
        ["memory.src/c.ts", "memory.src/g.ts"]
    );
}

#[test]
fn line_endings_change_neither_a_claim_nor_its_place() {
    let project = Project::new();
    project.write("Makefile", "test:");
    for ending in ["\n", "\r\n", "\r"] {
        project.write(
            "AGENTS.md",
            ["# Notes", "", "```sh", "make lint", "```", ""].join(ending),
        );
        assert_eq!(project.check(&[]).places(), ["AGENTS.md:4:1"], "{ending:?}");
    }
}

#[test]
fn no_document_causes_a_panic() {
    let pieces = [
        "`",
        "```\n",
        "```sh\n",
        "\n",
        "\n\n",
        "├── ",
        "│   ",
        "src/",
        "a.ts",
        "é",
        " ",
        "- ",
        "[",
        "](",
        ")",
        "@",
        "*",
        "..",
        "/",
        "cd ",
        "make ",
        "<!-- truth: ignore -->",
        "|",
        "#",
        "./",
        "--a",
        "\t",
        "> ",
    ];
    let project = shop("");
    let mut random = fastrand::Rng::with_seed(5);
    for n in 0..1500 {
        project.write(
            &format!("fuzz/{n}.md"),
            (0..40)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect::<String>(),
        );
    }
    assert_eq!(
        project.check(&["--import", "fuzz"]).json()["problems"],
        serde_json::json!([])
    );
}
