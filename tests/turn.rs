//! The hook at the start of a session, and at the end of a turn.

use serde_json::json;

use crate::need;
use crate::support::{Project, Run, TRUTH};

fn send(project: &Project, payload: serde_json::Value) -> Run {
    let input = std::fs::File::open(project.write("../payload.json", payload.to_string())).unwrap();
    let run = Run::of(project.command(TRUTH, &["hook"]).stdin(input));
    run.exits(0);
    run
}

fn event(project: &Project, name: &str) -> Run {
    send(
        project,
        json!({ "hook_event_name": name, "session_id": "../a", "cwd": project.root }),
    )
}

#[test]
fn a_turn_is_blamed_only_for_what_it_made_stale() {
    need!("git");
    let project = Project::with_old_drift();
    project.write("README.md", "[a](gone.md)\n");
    event(&project, "SessionStart").says("app/taxes.py");
    assert_eq!(event(&project, "Stop").output, "");
    project.write("app/other.py", "");
    assert_eq!(event(&project, "Stop").output, "");

    project.git(&["mv", "app/orders.py", "app/sales.py"]);
    project.commit();
    event(&project, "SessionStart");
    let stop = event(&project, "Stop");
    assert_eq!(
        stop.says("AGENTS.md:1").says("app/sales.py").json()["decision"],
        "block"
    );
    assert!(!stop.output.contains("taxes") && !stop.output.contains("gone.md"));
    let again =
        json!({ "hook_event_name": "Stop", "session_id": "../a", "stop_hook_active": true });
    assert_eq!(send(&project, again).output, "");

    let command: Vec<&str> = stop
        .stdout
        .split("`truth ")
        .nth(1)
        .unwrap()
        .split(['`', ' '])
        .take(3)
        .collect();
    project.truth(&command);
    assert_eq!(event(&project, "Stop").output, "");
}

#[test]
fn without_a_start_the_turn_began_at_head_and_no_failure_blocks() {
    need!("git");
    let mut project = Project::with_old_drift();
    assert_eq!(event(&project, "Stop").output, "");
    project.git(&["rm", "-q", "app/orders.py"]);
    event(&project, "Stop").says("block");
    project
        .set("TRUTH_HOOK_PROBE_FAIL_BLOCK", "1")
        .manifest("[broken");
    assert_eq!(event(&project, "Stop").output, "");
}

#[test]
fn the_greeting_is_short_however_much_is_stale() {
    let project = Project::new();
    let links: String = (0..300)
        .map(|number| format!("[a](größe{number}.md)\n"))
        .collect();
    project.write("AGENTS.md", links);
    assert!(
        event(&project, "SessionStart")
            .says("more, which")
            .stdout
            .len()
            <= 2000
    );
}

#[test]
fn the_real_codex_is_told_which_line_its_model_made_stale_and_then_ends() {
    need!("git", "python3", "busybox", "unshare");
    if !crate::snapshot::has_codex() {
        return;
    }
    let mut project = Project::with_old_drift();
    let requests = crate::clients::run_codex(&mut project, "mv app/orders.py app/sales.py");

    let [first, _after_the_move, after_the_stop] = &requests.as_array().unwrap()[..] else {
        panic!("{requests}");
    };
    assert!(
        first
            .to_string()
            .contains("`app/taxes.py` does not exist (AGENTS.md:2)")
    );
    assert!(
        after_the_stop
            .to_string()
            .contains("(AGENTS.md:1); help: moved to `app/sales.py`")
    );
}
