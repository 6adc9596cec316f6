//! Each example, run by its own Makefile.

use crate::need;
use crate::support::{Project, Run, TRUTH, free_port};

fn make(project: &Project, targets: &[&str], port: u16) -> Run {
    let mut command = std::process::Command::new("make");
    Run::of(
        command
            .arg("-s")
            .args(targets)
            .args([format!("TRUTH={TRUTH}"), format!("PORT={port}")])
            .current_dir(&project.root),
    )
}

fn example(name: &str) -> Project {
    let project = Project::new();
    project.copy(&format!("examples/{name}"));
    project
}

#[test]
#[cfg(target_os = "linux")]
fn the_shop_passes_then_drifts_five_ways_and_cleans_up() {
    need!("make", "rustc");
    let project = example("shop");
    let port = free_port();
    let run = make(&project, &["demo"], port);
    run.exits(0)
        .says("PASS  9 claims hold")
        .says("DRIFT  5 of 9 claims do not hold");
    for code in [
        "process/stale",
        "route/ghost",
        "env/placeholder",
        "instruction/changed",
        "memory/stale",
    ] {
        run.says(code);
    }
    assert!(std::net::TcpStream::connect(("127.0.0.1", port)).is_err());
}

#[test]
fn the_ghost_route_fails_its_make_target() {
    need!("make", "python3");
    make(&example("ghost-route"), &["check"], free_port())
        .exits(2)
        .says("openapi.yaml:")
        .says("1 of 4 claims does not hold · 1 ghost route");
}

#[test]
#[cfg(target_os = "linux")]
fn the_stack_comes_up_and_passes() {
    need!("make");
    let project = example("stack");
    let Some(_stack) = crate::compose::Stack::new(&project) else {
        return;
    };
    make(&project, &["up", "check"], free_port())
        .exits(0)
        .says("PASS  2 claims hold");
}
