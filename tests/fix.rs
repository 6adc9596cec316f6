//! `truth fix`.

use crate::need;
use crate::support::Project;

const ORDERS: &str =
    "import db\n\ndef place_order(cart):\n    db.save(cart)\n    return cart.total\n";

type Files<'a> = &'a [(&'a str, &'a str)];

/// Commits the files, then runs each change and commits it too.
fn after(files: Files, changes: &[&str]) -> Project {
    let project = Project::new();
    project.write("app/orders.py", ORDERS);
    project.write("app/main.py", "");
    for (name, text) in files {
        project.write(name, text);
    }
    for change in changes {
        project.commit();
        project.run("sh", &["-ec", change]).exits(0);
    }
    project
}

/// The first file is the document. The last change is tried both before and after its commit.
#[track_caller]
fn assert_fixed(files: Files, changes: &[&str], expected: &str) {
    for is_committed in [false, true] {
        let project = after(files, changes);
        if is_committed {
            project.commit();
        }
        let (document, text) = files[0];
        let run = project.truth(&["fix", "--docs"]);
        assert_eq!(
            project.read(document),
            expected,
            "committed: {is_committed}\n{}",
            run.output
        );
        run.exits(i32::from(text == expected));
        project.truth(&["fix", "--docs"]).says("made 0 edits");
    }
}

#[test]
fn a_path_follows_its_file_and_keeps_its_form() {
    need!("git");
    let text = "`../app/orders.py` `app/orders.py` [a](../app/orders.py) [b](/app/orders.py)\n\
        ```sh\ncd app && python ./orders.py\n```\n";
    let changes = [
        "mv app/orders.py app/sales.py",
        "mkdir app/shop; mv app/sales.py app/shop/sale.py",
    ];
    let expected = "`../app/shop/sale.py` `app/shop/sale.py` [a](../app/shop/sale.py) [b](/app/shop/sale.py)\n\
        ```sh\ncd app && python ./shop/sale.py\n```\n";
    assert_fixed(&[("docs/AGENTS.md", text)], &changes, expected);
    assert_fixed(
        &[("AGENTS.md", "In `orders.py`.")],
        &changes,
        "In `sale.py`.",
    );
}

#[test]
#[rustfmt::skip]
fn folders_links_and_scripts_are_followed() {
    need!("git");
    assert_fixed(&[("AGENTS.md", "In `app/lib/`."), ("app/lib/a.py", "a")], &["mv app/lib app/core"], "In `app/core/`.");
    assert_fixed(&[("AGENTS.md", "[a](a%20b.md#c)"), ("a b.md", "# C")], &["mv 'a b.md' 'c d.md'"], "[a](c%20d.md#c)");
    assert_fixed(&[("docs/a.md", "[a](app/orders.py)")], &["touch x"], "[a](../app/orders.py)");
    assert_fixed(&[("docs/a/b.md", "[a](/c/d.md)"), ("docs/c/d.md", ""), ("mkdocs.yml", "site_name: a")], &["touch x"], "[a](../c/d.md)");
    assert_fixed(&[("AGENTS.md", "[a](app/Orders.py)")], &["touch x"], "[a](app/orders.py)");
    let hooks = r#"{"hooks": {"Stop": [{"command": "python \"$CLAUDE_PROJECT_DIR\"/app/orders.py"}]}}"#;
    assert_fixed(&[(".claude/settings.json", hooks)], &["mv app/orders.py app/sales.py"], &hooks.replace("orders", "sales"));
    let site = [("docs/index.md", "[a](/guide/setup.html)"), ("docs/.vitepress/config.ts", ""), ("docs/guide/setup.md", "# Setup")];
    assert_fixed(&site, &["mv docs/guide/setup.md docs/start.md"], "[a](/start.html)");
}

#[test]
fn the_links_of_a_moved_document_are_written_from_its_new_folder() {
    need!("git");
    let files = [
        ("docs/a.md", "# Guide\n\nRead [this](README.md).\n"),
        ("docs/README.md", "a"),
        ("README.md", "b"),
    ];
    let project = after(&files, &["mkdir docs/more; git mv docs/a.md docs/more"]);
    project.truth(&["fix", "--docs"]).exits(0);
    assert!(project.read("docs/more/a.md").contains("(../README.md)"));
}

#[test]
#[rustfmt::skip]
fn anchors_and_line_numbers_are_followed_even_with_their_file() {
    need!("git");
    let page = ("docs/a.md", "# Guide\n\n## Database\n\nIt keeps orders.\n\nBack it up.\n\nOften.\n");
    let rename = "sed -i s/Database/Storage/ docs/a.md; git mv docs/a.md docs/b.md";
    assert_fixed(&[("AGENTS.md", "[a](docs/a.md#database)"), page], &["sed -i s/Database/Storage/ docs/a.md"], "[a](docs/a.md#storage)");
    assert_fixed(&[("AGENTS.md", "[a](docs/a.md#database)"), page], &[rename], "[a](docs/b.md#storage)");
    let lines = [("AGENTS.md", "`app/orders.py:3` [a](app/orders.py#L3-L5)")];
    assert_fixed(&lines, &["sed -i '1i import os' app/orders.py"], "`app/orders.py:4` [a](app/orders.py#L4-L6)");
    assert_fixed(&lines, &["sed -i '1i import os' app/orders.py; mv app/orders.py app/a.py"], "`app/a.py:4` [a](app/a.py#L4-L6)");
}

#[test]
#[rustfmt::skip]
fn a_name_becomes_the_one_that_replaced_it() {
    need!("git");
    let renames = ["sed -i s/place_order/send_order/ app/orders.py", "mv app/orders.py app/a.py", "sed -i s/send_order/submit/ app/a.py"];
    assert_fixed(&[("AGENTS.md", "Call `place_order(cart)`.")], &renames, "Call `submit(cart)`.");
    let parser = ("cli.py", "parser.add_argument('--dry-run', help='Change nothing')\n");
    assert_fixed(&[("AGENTS.md", "Pass `--dry-run`."), parser], &["sed -i s/dry-run/preview/ cli.py"], "Pass `--preview`.");
    let makefile = ("Makefile", "worker-restart:\n\tkill it\n\nworker:\n\t./run jobs\n");
    assert_fixed(&[("AGENTS.md", "`make worker`"), makefile], &["sed -i s/worker:/worker-up:/ Makefile"], "`make worker-up`");
    let package = ("package.json", "{\"scripts\": {\n\"lint\": \"eslint .\"\n}}");
    assert_fixed(&[("AGENTS.md", "`npm run lint`"), package], &["sed -i 's/\"lint/\"check:js/' package.json"], "`npm run check:js`");
    let manifest = "[memory]\nplace_order = 'symbol' # kept\nx = { subject = 'app/orders.py', kind = 'path' }\n";
    assert_fixed(&[("truth.toml", manifest)], &renames, &manifest.replace("place_order", "submit").replace("orders.py", "a.py"));
}

#[test]
#[rustfmt::skip]
fn what_is_merely_similar_is_left() {
    need!("git");
    let left = |files: Files, change: &str| assert_fixed(files, &[change], files[0].1);
    left(&[("AGENTS.md", "`app/orders.py`"), ("app/order.py", "x")], "rm app/orders.py");
    left(&[("AGENTS.md", "`app/orders.py`"), ("tests/orders.py", "x")], "rm app/orders.py");
    left(&[("AGENTS.md", "`app/orders.py`"), ("app/orders.js", "x")], "rm app/orders.py");
    left(&[("AGENTS.md", "`app/orders.py`")], "mkdir lib; rm app/orders.py; echo new > lib/orders.py");
    left(&[("AGENTS.md", "![a](logo.png)"), ("logo.png", "a")], "rm logo.png; echo b > logo.svg");
    left(&[("AGENTS.md", "`app/orders.py:4`")], "sed -i 4d app/orders.py; mv app/orders.py app/a.py");
    left(&[("AGENTS.md", "`make worker`"), ("Makefile", "worker:\n\t./run jobs\n")], r"printf 'lint:\n\truff check\n' > Makefile");
    left(&[("truth.toml", "[memory]\n'app/orders.py' = 'path'\n'app/a.py' = 'path'\n")], "mv app/orders.py app/a.py");
}

#[test]
fn every_other_byte_stays() {
    need!("git");
    let utf16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let saved_as = |name: &str| {
        let line = format!("é🦀 `app/{name}.py`\t");
        [
            format!("\u{feff}a\r\n{line}\nb\r\n").into_bytes(),
            format!("a\r{line}\r").into_bytes(),
            [b"caf\xe9 \xff\xfe ", line.as_bytes(), b"\xe9"].concat(),
            utf16(&format!("a\r\n{line}")),
        ]
    };
    for (before, expected) in saved_as("orders").into_iter().zip(saved_as("größe")) {
        let project = after(&[], &["git mv app/orders.py app/größe.py"]);
        let path = project.write("AGENTS.md", before);
        project.truth(&["fix"]).exits(0);
        assert_eq!(std::fs::read(path).unwrap(), expected);
    }
}

#[test]
fn a_dry_run_prints_a_diff_that_applies_and_no_secret() {
    need!("git");
    let text = "# Shop\r\n\r\n\tcode\r\n\r\nSee `app/orders.py`.";
    let project = after(&[("AGENTS.md", text)], &["git mv app/orders.py app/a.py"]);
    project
        .truth(&["check"])
        .says("fix: `app/orders.py` -> `app/a.py`")
        .says("`truth fix` would make 1 edit");
    project.write(
        "../fix.diff",
        &project.truth(&["fix", "--dry-run"]).exits(1).stdout,
    );
    assert_eq!(project.read("AGENTS.md"), text);
    project.git(&["apply", "../fix.diff"]);
    assert_eq!(project.read("AGENTS.md"), text.replace("orders", "a"));

    project.write(
        ".mcp.json",
        r#"{"mcpServers": {"a": {"command": "./app/orders.py", "env": {"PIN": "v-90cd12"}}}}"#,
    );
    assert!(
        !project
            .truth(&["fix", "--dry-run"])
            .says("./app/a.py")
            .output
            .contains("90cd12")
    );
}

#[test]
fn nothing_outside_the_project_is_written_and_a_link_stays_a_link() {
    need!("git");
    let text = "See `app/orders.py`.\n";
    let project = after(
        &[("../outside.md", text), ("notes.md", text)],
        &["git mv app/orders.py app/a.py; ln -s ../outside.md AGENTS.md; ln -s notes.md CLAUDE.md"],
    );
    project
        .truth(&["fix"])
        .exits(1)
        .says("the file is outside the project");
    assert_eq!(project.read("../outside.md"), text);
    assert!(
        project.root.join("CLAUDE.md").is_symlink() && project.read("notes.md").contains("a.py")
    );
}

#[test]
fn only_a_pin_that_held_is_renewed() {
    need!("git");
    let text = "See `app/orders.py`.\n";
    let project = after(
        &[
            ("AGENTS.md", text),
            ("CLAUDE.md", text),
            ("truth.toml", "import.agents = true\n"),
        ],
        &["git mv app/orders.py app/a.py"],
    );
    project.truth(&["pin", "AGENTS.md", "CLAUDE.md"]).exits(0);
    project.write("CLAUDE.md", format!("{text}Not reviewed.\n"));
    project
        .truth(&["fix"])
        .exits(0)
        .says("the pin of AGENTS.md");
    project.check(&["--only", "instruction.AGENTS.md"]).exits(0);
    project.check(&["--only", "instruction.CLAUDE.md"]).exits(1);
}

#[test]
fn a_namesake_that_was_moved_from_a_third_place_is_another_file() {
    need!("git");
    let text = "See `app/taxes/base.py`.";
    let files = [
        ("AGENTS.md", text),
        ("app/taxes/base.py", "RATE = 19\n"),
        ("app/cart/base.py", ORDERS),
    ];
    assert_fixed(
        &files,
        &["rm app/taxes/base.py", "mv app/cart app/basket"],
        text,
    );
}

fn with_steps(text: &str) -> Project {
    let steps = String::from_iter((1..13).map(|number| format!("def step{number}(): pass\n")));
    after(
        &[("AGENTS.md", text), ("a.py", &steps)],
        &["sed -i '1i # one\\n# two' a.py"],
    )
}

#[test]
fn a_number_is_corrected_once_even_to_one_that_the_document_had() {
    need!("git");
    for form in [
        "- `a.py:A`\n- `a.py:B`\n- `a.py:C`\n",
        "`a.py:A` calls `a.py:B`,\nand then `a.py:C`.\n",
    ] {
        let numbered = |[one, two, three]: [&str; 3]| {
            form.replace(":A", one)
                .replace(":B", two)
                .replace(":C", three)
        };
        let project = with_steps(&numbered([":4", ":6", ":8"]));
        project.truth(&["fix"]).exits(0).says("made 3 edits");
        assert_eq!(project.read("AGENTS.md"), numbered([":6", ":8", ":10"]));
        project.check(&[]).exits(0);
        project.commit();
        project.check(&[]).exits(0);
    }
}

#[test]
fn a_number_stays_stale_if_its_line_is_reworded_or_its_file_shifts_again() {
    need!("git");
    let project = with_steps("Three is `a.py:3`.\n");
    project.write("AGENTS.md", "The third is `a.py:3`.\n");
    project.commit();
    project.check(&[]).exits(1);
    project.truth(&["fix"]).exits(0);
    project
        .run("sh", &["-ec", "sed -i '1i # more' a.py"])
        .exits(0);
    project
        .truth(&["fix"])
        .exits(1)
        .says("that line is now at `a.py:6`");
    // Whoever has seen today's file may choose any line.
    project.write("AGENTS.md", "The third is `a.py:7`.\n");
    project
        .run("touch", &["-d", "1 minute ago", "a.py"])
        .exits(0);
    project.check(&[]).exits(0);
}

#[test]
#[rustfmt::skip]
fn a_name_that_another_thing_has_taken_since_is_passed_over() {
    need!("git");
    let moves = ["mv app/orders.py app/b.py", "mv app/b.py app/c.py", "echo 'RATE = 19' > app/b.py"];
    assert_fixed(&[("AGENTS.md", "`app/orders.py`")], &moves, "`app/c.py`");
    let renames = ["sed -i s/place_order/send_order/ app/orders.py", "sed -i s/send_order/submit/ app/orders.py",
        r"printf 'def send_order(mail):\n    smtp.post(mail)\n' >> app/orders.py"];
    assert_fixed(&[("AGENTS.md", "`place_order()`")], &renames, "`submit()`");
    let at_once = ["mv app/orders.py app/b.py", "mv app/b.py app/c.py; echo 'RATE = 19' > app/b.py"];
    assert_fixed(&[("AGENTS.md", "`app/orders.py`")], &at_once, "`app/orders.py`");
}

#[test]
fn a_path_that_was_never_there_is_not_pointed_at_a_namesake() {
    need!("git");
    let text = "[a](api/checks.py)";
    assert_fixed(
        &[("AGENTS.md", text), ("old/api/checks.py", "x")],
        &["touch x"],
        text,
    );
}

#[test]
#[rustfmt::skip]
fn a_label_that_repeats_its_target_changes_with_it() {
    need!("git");
    let text = "[orders.py:3](app/orders.py#L3) [`app/orders.py`](app/orders.py) [line 3](app/orders.py#L3)";
    assert_fixed(&[("AGENTS.md", text)], &["sed -i '1i import os' app/orders.py"], &text.replace(":3", ":4").replace("L3", "L4"));
    assert_fixed(&[("AGENTS.md", text)], &["mv app/orders.py app/sales.py"], &text.replace("orders", "sales"));
}

#[test]
#[rustfmt::skip]
fn a_new_path_is_escaped_as_its_place_needs() {
    need!("git");
    let table = "|a|b|\n|-|-|\n|`app/orders.py`|[a](./app/orders.py)|\n";
    let project = after(&[("AGENTS.md", table)], &[r#"git mv app/orders.py 'app/a|"b.py'"#]);
    project.truth(&["fix"]).exits(0);
    assert_eq!(project.read("AGENTS.md"), "|a|b|\n|-|-|\n|`app/a\\|\"b.py`|[a](./app/a%7C%22b.py)|\n");
    let command = "```sh\npython app/orders.py\n```\n";
    assert_fixed(&[("AGENTS.md", command)], &["mv app/orders.py 'app/a;b.py'"], command);
}

#[test]
#[rustfmt::skip]
fn what_is_generated_read_only_or_about_the_move_is_left() {
    need!("git");
    let left = |name, text, more: &str| assert_fixed(&[(name, text)], &[&format!("mv app/orders.py app/a.py; {more}")], text);
    left("AGENTS.md", "`git mv app/orders.py app/a.py`", "");
    left("AGENTS.md", "<!-- Generated by `make docs` -->\n[a](app/orders.py)", "");
    left("AGENTS.md", "[a](app/orders.py)", "chmod a-w AGENTS.md");
    left("truth.toml", "memory.'app/orders.py' = 'path'\nprofile.ci.memory.'app/orders.py'.skip = true\n", "");
}

#[test]
fn a_file_that_was_split_or_has_a_twin_gets_no_edit() {
    need!("git");
    let lines = String::from_iter((100..200).map(|number| format!("step {number}\n")));
    let text = "See `ci/all.yml`.";
    let files = [("AGENTS.md", text), ("ci/all.yml", &lines)];
    let split = "head -60 ci/all.yml > ci/main.yml; tail -40 ci/all.yml > ci/pr.yml; rm ci/all.yml";
    assert_fixed(&files, &[split], text);
    let with_twin = [files[0], files[1], ("jobs/all.yml", &lines)];
    assert_fixed(&with_twin, &["mv ci/all.yml jobs/copy.yml"], text);
    let text = "The source is in `web/app/`.";
    let files = [
        ("AGENTS.md", text),
        ("web/app/a.png", "a"),
        ("web/app/b.png", "b"),
        ("web/app/main.js", "main"),
    ];
    assert_fixed(
        &files,
        &["mv web/app/main.js web; mv web/app web/public"],
        text,
    );
}

#[test]
fn an_address_in_html_starts_where_the_site_serves_its_page() {
    need!("git");
    let page =
        |html: &str, markdown: &str| format!("<img src=\"{html}\">\n\n![Cart]({markdown})\n");
    let text = page("../cart.svg", "cart.svg");
    let files = [
        ("docs/cart.md", text.as_str()),
        ("mkdocs.yml", "site_name: Shop"),
        ("docs/cart.svg", "<svg/>"),
    ];
    let change = "mkdir docs/img; git mv docs/cart.svg docs/img";
    assert_fixed(&files, &[change], &page("../img/cart.svg", "img/cart.svg"));
}

#[test]
fn a_link_does_not_follow_its_page_out_of_the_site() {
    need!("git");
    let text = "[Help](help.md)\n";
    let files = [
        ("docs/cart.md", text),
        ("mkdocs.yml", "site_name: Shop"),
        ("docs/help.md", "# Help"),
    ];
    assert_fixed(&files, &["git mv docs/help.md CONTRIBUTING.md"], text);
}

#[test]
fn two_files_with_one_licence_are_no_move() {
    need!("git");
    let licence = String::from_iter((0..13).map(|line| format!("# Line {line} of the licence\n")));
    let (text, code) = (
        "See `app/cart.py`.\n",
        licence + "def load_cart():\n    return 1\n",
    );
    let files = [("AGENTS.md", text), ("app/cart.py", &code)];
    let other = "head -13 app/cart.py > app/mail.py; echo 'class Mailer: pass' >> app/mail.py; rm app/cart.py";
    assert_fixed(&files, &[other], text);
    assert_fixed(
        &files,
        &["git mv app/cart.py app/mail.py"],
        "See `app/mail.py`.\n",
    );
}
