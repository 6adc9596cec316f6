//! The variables that source code reads, against example files and Compose.

use crate::support::Project;

const CODE: &str =
    "const mail = process.env.SMTP_HOST!;\nconst size = process.env.PAGE_SIZE ?? 20;\n";
const EXAMPLE: &str = "SMTP_HOST=mail.test\n# PAGE_SIZE=20\nOF_ANOTHER_TOOL=1\n";
const COMPOSE: &str = "services:\n  api:\n    build: .\n    environment:\n      - SMTP_HOST=${SMTP_HOST:-k8Hq2vPlain}\n      - PAGE_SIZE=5\n";

fn shop() -> Project {
    let project = Project::new();
    for (name, text) in [
        ("main.ts", CODE),
        (".env.example", EXAMPLE),
        ("compose.yaml", COMPOSE),
        ("Dockerfile", "FROM node\n"),
    ] {
        project.write(name, text);
    }
    project.commit();
    project
}

#[test]
fn fix_follows_a_renamed_variable_into_the_example_and_compose() {
    let project = shop();
    project.check(&[]).exits(0);
    project.change("sed -i s/SMTP_HOST/MAIL_SERVER/ main.ts");
    let mut codes = project.check(&[]).results();
    codes.retain(|code| code != "pass");
    codes.sort();
    assert_eq!(
        codes,
        [
            "env/not-passed",
            "env/undeclared",
            "env/unread",
            "env/unread"
        ]
    );
    let shown = project.every_output();
    assert!(
        !shown.contains("k8Hq2vPlain") && !shown.contains("mail.test"),
        "{shown}"
    );
    project.truth(&["fix"]).exits(0);
    assert_eq!(
        project.read(".env.example"),
        EXAMPLE.replace("SMTP_HOST", "MAIL_SERVER")
    );
    assert_eq!(
        project.read("compose.yaml"),
        COMPOSE.replace("SMTP_HOST", "MAIL_SERVER")
    );
}

#[test]
fn a_variable_that_something_may_still_read_is_not_unread() {
    for (file, text, status) in [
        ("start.sh", "echo $PAGE_SIZE", "pass"),
        (
            "compose.yaml",
            &format!("{COMPOSE}    ports: ['${{PAGE_SIZE:-80}}:80']\n"),
            "pass",
        ),
        (
            "size.ts",
            "const size = (kind) => process.env[`${kind}_SIZE`];",
            "unknown",
        ),
        ("notes.md", "Set PAGE_SIZE.", "fail"),
        ("size.ts", "// PAGE_SIZE is gone", "fail"),
    ] {
        let project = shop();
        project.write(file, text);
        project.change("sed -i /PAGE_SIZE/d main.ts");
        assert!(
            project
                .check(&[])
                .lines_with(status)
                .contains(&".env.example:2".to_owned()),
            "{file}"
        );
    }
}

#[test]
fn a_field_that_a_class_of_settings_loses_is_unread() {
    let project = Project::new();
    project.write("config.py", "from pydantic_settings import BaseSettings\nclass Settings(BaseSettings, env_prefix='SHOP_'):\n    page_size: int = 1\n    mail_host: str = ''\n");
    project.write(".env.example", "SHOP_PAGE_SIZE=1\nSHOP_MAIL_HOST=\n");
    project.commit();
    project.change("sed -i -e /page_size/d -e s/mail_host/mail_server_host/ config.py");
    assert_eq!(project.check(&[]).results(), ["env/unread"; 2]);
    project.truth(&["fix"]);
    assert_eq!(
        project.read(".env.example"),
        "SHOP_PAGE_SIZE=1\nSHOP_MAIL_SERVER_HOST=\n"
    );
}

#[test]
fn each_form_says_whether_the_code_can_do_without() {
    for (file, text, expected) in [
        (
            "a.ts",
            "function env(name, usual) { const value = process.env[name]; if (!value) { if (usual !== undefined) return usual; throw new Error(); } return value; }\nenv('A_KEY', 'a');",
            "A_KEY false",
        ),
        (
            "a.ts",
            "function env(name, usual) { const value = process.env[name]; if (!value) { if (usual !== undefined) return usual; throw new Error(); } return value; }\nenv('A_KEY');",
            "A_KEY true",
        ),
        (
            "a.py",
            "import os\n@overload\ndef get_env(name): ...\ndef get_env(name):\n    return os.environ[name]\nKEY = get_env('A_KEY')\n",
            "A_KEY true",
        ),
        (
            "a.ts",
            "function need(name) { const value = process.env[name]; if (!value) throw new Error(name); return value; }\nconst requireEnv = need;\nrequireEnv('A_KEY');",
            "A_KEY true",
        ),
        (
            "a.ts",
            "if (process.env.A_KEY) use(process.env.A_KEY!, process.env.B_KEY!);",
            "A_KEY false, B_KEY false",
        ),
        (
            "a.ts",
            "import { createEnv } from '@t3-oss/env-nextjs'; import { z } from 'zod';\ncreateEnv({ server: { A_KEY: z.string(), B_KEY: z.string().optional() }, runtimeEnv: process.env });",
            "A_KEY true, B_KEY false",
        ),
        (
            "a.ts",
            "import { cleanEnv, str } from 'envalid';\ncleanEnv(process.env, { A_KEY: str(), B_KEY: str({ default: '' }) });",
            "A_KEY true, B_KEY false",
        ),
        (
            "a.py",
            "import environ\nenv = environ.Env(B_KEY=(bool, False))\nA, B, C = env('A_KEY'), env('B_KEY'), env.int('C_KEY', 1)",
            "A_KEY true, B_KEY false, C_KEY false",
        ),
        (
            "a.py",
            "import os\ntry:\n    os.environ['A_KEY']\nexcept KeyError:\n    pass",
            "A_KEY false",
        ),
        (
            "a.go",
            "package main\nimport (\"os\"; \"log\")\nfunc main() { a := os.Getenv(\"A_KEY\"); if a == \"\" { log.Fatal() }; os.Getenv(\"B_KEY\") }",
            "A_KEY true, B_KEY false",
        ),
        (
            "main.rs",
            "fn main() {\n    env::var(\"A_KEY\").expect(\"\");\n    env::var(\"B_KEY\").ok();\n}",
            "A_KEY true, B_KEY false",
        ),
        (
            "a.rb",
            "ENV.fetch('A_KEY')\nENV.fetch('B_KEY', 1)\n# ENV['C_KEY']",
            "A_KEY true, B_KEY false",
        ),
    ] {
        let project = Project::new();
        project.write(file, text);
        let list = project.truth(&["list", "env", "--format", "json"]).json();
        let rows = list["env"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| format!("{} {}", row["name"].as_str().unwrap(), row["required"]));
        assert_eq!(Vec::from_iter(rows).join(", "), expected, "{text}");
    }
}

#[test]
fn the_example_decides_only_where_the_code_does_not_say() {
    let project = Project::with("[import]\n'.env.example' = {}");
    project.write("main.ts", format!("{CODE}use(process.env.PLAIN_SET, process.env.PLAIN_BLANK);\nexport const pay = () => process.env.PAY_KEY!;"));
    project.write(
        ".env.example",
        "SMTP_HOST=\nPAGE_SIZE=20\nPLAIN_SET=1\nPLAIN_BLANK=\nPAY_KEY=\n",
    );
    assert_eq!(
        project.check(&[]).statuses(),
        ["fail", "pass", "fail", "pass", "pass"]
    );
}

#[test]
fn init_claims_the_code_the_database_and_no_value() {
    let project = shop();
    project.write(
        "api/app.py",
        "from flask import Flask\napp = Flask('')\n@app.get('/a')\ndef a(): ...\n",
    );
    project.write(
        ".env",
        "DATABASE_URL=postgres://shop:k8Hq2v@localhost:1/shop\nCACHE_URL=redis://cache\n",
    );
    project.truth(&["init"]).exits(0).says("`truth accept`");
    let manifest = project.read("truth.toml");
    assert!(
        manifest.contains("source = \"api\"") && manifest.contains("${env:DATABASE_URL}"),
        "{manifest}"
    );
    assert!(
        !manifest.contains("k8Hq2v") && !manifest.contains("CACHE_URL"),
        "{manifest}"
    );
    std::fs::remove_file(project.root.join(".env")).unwrap();
    project.check(&["--profile", "ci"]).exits(0);
}

#[test]
fn a_variable_that_stops_no_start_is_a_finding_only_while_it_is_new() {
    for (file, code, is_reported_later) in [
        ("a.ts", "const key = process.env.PAY_KEY!;", false),
        (
            "a.ts",
            "import { createEnv } from '@t3-oss/env-core';\nimport { z } from 'zod';\ncreateEnv({ server: { PAY_KEY: z.string() }, skipValidation: true });",
            false,
        ),
        (
            "kit/a.py",
            "import os\nos.environ['SMTP_HOST']\nos.environ['PAY_KEY']\n",
            false,
        ),
        (
            "a.py",
            "import os\nclass Pay:\n    def __init__(self):\n        self.key = os.environ['PAY_KEY']\n",
            false,
        ),
        ("a.py", "import os\nkey = os.environ['PAY_KEY']\n", true),
        (
            "a.ts",
            "const key = process.env.PAY_KEY!;\nif (!key) throw new Error();",
            true,
        ),
    ] {
        let project = shop();
        let is_reported = || {
            project
                .check(&[])
                .results()
                .contains(&"env/undeclared".to_owned())
        };
        project.write(file, code);
        project.write("kit/pyproject.toml", "");
        project.commit();
        assert!(is_reported(), "{code}");
        project.add_empty_commits(16);
        assert_eq!(is_reported(), is_reported_later, "{code}");
    }
    let project = shop();
    project.add_empty_commits(16);
    project.change("sed -i /SMTP_HOST/d .env.example");
    assert_eq!(project.check(&[]).lines_with("fail"), ["main.ts:1"]);
}

#[test]
fn a_service_that_may_run_another_program_is_told_only_of_new_variables() {
    for (build, later) in [
        ("build: .", 1),
        ("build: { context: ., target: migrate }", 0),
        ("build: .\n    command: migrate", 0),
    ] {
        let project = shop();
        project.write(
            "compose.yaml",
            COMPOSE.replace("build: .", build)
                + "  web:\n    image: web\n    environment: [OF_ANOTHER_TOOL]\n",
        );
        project.write("pay.py", "import os\nos.environ['OF_ANOTHER_TOOL']\n");
        project.commit();
        assert_eq!(project.check(&[]).lines_with("fail"), ["compose.yaml:2"]);
        project.add_empty_commits(16);
        assert_eq!(
            project.check(&[]).lines_with("fail").len(),
            later,
            "{build}"
        );
    }
}

#[test]
fn a_slip_in_the_code_is_found_and_not_spread_while_other_files_have_the_name() {
    for (new, codes) in [("PAGE_SIEZ", &["env/unread"; 2][..]), ("LIMIT", &[])] {
        let project = shop();
        project.write("Dockerfile", "FROM node\nARG PAGE_SIZE\n");
        project.change(&format!("sed -i s/PAGE_SIZE/{new}/ main.ts"));
        let mut found = project.check(&[]).results();
        found.retain(|code| code != "pass");
        assert_eq!(found, codes);
        project.truth(&["fix"]);
        assert_eq!(project.read(".env.example"), EXAMPLE);
    }
}

#[test]
fn a_value_that_compose_hands_on_under_another_name_is_unread() {
    for (lines, is_stale) in [
        ("- ROWS=${PAGE_SIZE:-5}", true),
        ("- \"ROWS=${PAGE_SIZE}\"", true),
        ("- ROWS=${PAGE_SIZE}\n      - PAGE_SIZE=5", false),
        ("- ROWS=${PAGE_SIZE}\n    env_file: .env.example", false),
        ("- OPTIONS=--rows ${PAGE_SIZE}", false),
    ] {
        let project = shop();
        project.write("compose.yaml", COMPOSE.replace("- PAGE_SIZE=5", lines));
        let expected = Vec::from_iter(is_stale.then_some("compose.yaml:6"));
        assert_eq!(project.check(&[]).lines_with("fail"), expected, "{lines}");
    }
}

#[test]
fn a_name_of_one_word_is_followed_like_any_other() {
    for (file, code) in [
        ("a.ts", "const limit = process.env.TIMEOUT ?? 5;"),
        ("a.js", "const { TIMEOUT = 5 } = process.env;"),
        ("a.py", "import os\nlimit = os.environ.get('TIMEOUT', 5)"),
        (
            "a.go",
            "package a\nimport \"os\"\nvar limit = os.Getenv(\"TIMEOUT\")",
        ),
    ] {
        let project = Project::new();
        project.write(file, code);
        project.write(".env.example", "TIMEOUT=5\n");
        project.commit();
        project.change(&format!("sed -i s/TIMEOUT/DEADLINE/ {file}"));
        assert_eq!(project.check(&[]).results(), ["env/unread"], "{file}");
        project.truth(&["fix"]).exits(0);
        assert_eq!(project.read(".env.example"), "DEADLINE=5\n");
    }
}
