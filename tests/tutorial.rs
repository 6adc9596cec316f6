//! docs/tutorial.md, followed from top to bottom in one shell.
#![cfg(target_os = "linux")]

use std::path::Path;

use regex::Regex;

use crate::docs::page;
use crate::need;
use crate::support::{Project, TRUTH, free_port, search_path};

/// The port that the page uses.
const PAGE_PORT: &str = "8765";
/// The line that the script prints after each step.
const END_OF_STEP: &str = "--- end of step ---";
/// Keeps errors in order with other output, and stops the page's server however the shell ends.
const PREAMBLE: &str = r#"exec 2>&1
trap '[ -z "$server" ] || kill "$server" 2>/dev/null' EXIT
"#;

/// An `sh` block, and the `text` block that follows it. With no such block, it must print nothing.
struct Step {
    commands: String,
    output: String,
}

fn steps(tutorial: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    for block in tutorial.split("```").skip(1).step_by(2) {
        let (language, body) = block.split_once('\n').unwrap();
        match language {
            "sh" => steps.push(Step {
                commands: body.to_owned(),
                output: String::new(),
            }),
            "text" => steps.last_mut().unwrap().output.push_str(body),
            other => panic!("a `{other}` block in the tutorial would go untested"),
        }
    }
    steps
}

/// The page shows each failing exit code with `echo`, so any other one is printed as unexpected.
fn script(steps: &[Step]) -> String {
    let mut script = PREAMBLE.to_owned();
    for step in steps {
        script.push_str(&step.commands);
        script.push_str("status=$?\n");
        script.push_str("[ $status = 0 ] || echo \"unexpected exit code $status\"\n");
        script.push_str(&format!("echo '{END_OF_STEP}'\n"));
    }
    script
}

/// Hides what differs between runs: timings, the made-up path, and the progress of `--wait`.
fn masked(output: &str) -> String {
    let masks = [
        (r"(?m) · [0-9.]+ m?s$", " · TIME"),
        (r"made-up GET /\w+", "made-up GET /WORD"),
        (r"(?m)^waiting for .*\n", ""),
    ];
    let mut output = output.to_owned();
    for (pattern, mask) in masks {
        let pattern = Regex::new(pattern).unwrap();
        output = pattern.replace_all(&output, mask).into_owned();
    }
    output
}

#[test]
fn every_step_of_the_tutorial_prints_what_the_page_shows() {
    need!("git", "make", "python3");
    let port = free_port().to_string();
    let tutorial = page("docs/tutorial.md").replace(PAGE_PORT, &port);
    let steps = steps(&tutorial);
    assert!(steps.len() >= 10);

    let mut project = Project::new();
    let binaries = Path::new(TRUTH).parent().unwrap();
    project.set("PATH", &format!("{}:{}", binaries.display(), search_path()));
    let run = project.run("sh", &["-c", &script(&steps)]);

    let separator = format!("{END_OF_STEP}\n");
    let outputs: Vec<&str> = run.stdout.split_terminator(separator.as_str()).collect();
    assert_eq!(outputs.len(), steps.len(), "{}", run.output);
    for (step, output) in steps.iter().zip(outputs) {
        assert_eq!(
            masked(output),
            masked(&step.output),
            "the commands:\n{}\nprinted:\n{output}",
            step.commands
        );
    }
}
