//! The PreToolUse gate, its audit log and its installation.
#![cfg(target_os = "linux")]

use serde_json::{Value, json};

use crate::need;
use crate::support::{Project, REPOSITORY, Run, TRUTH, free_port, unique};

fn hook_with(project: &Project, command: &str, settings: &[(&str, &str)]) -> Run {
    let payload =
        json!({ "tool_name": "Bash", "tool_input": { "command": command }, "cwd": project.root });
    let input =
        std::fs::File::open(project.write(&unique("../payload"), payload.to_string())).unwrap();
    let settings = settings
        .iter()
        .map(|(name, value)| (format!("TRUTH_HOOK_{name}"), value));
    Run::of(
        project
            .command(TRUTH, &["hook"])
            .current_dir("/")
            .envs(settings)
            .stdin(input),
    )
}

fn hook(project: &Project, command: &str) -> Run {
    hook_with(project, command, &[])
}

fn audit(project: &Project) -> Vec<Value> {
    project
        .read("../home/.runtime-reality/audit.log")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

fn kinds(project: &Project) -> Vec<Value> {
    audit(project)
        .iter()
        .map(|line| line["kind"].clone())
        .collect()
}

#[test]
fn a_block_says_what_differs_and_only_a_repair_gets_through() {
    let name = unique("api");
    let project = Project::with(&format!(
        "[env]\nUNSET = {{}}\n[process]\nweb = {{ subject = '{name}' }}\n"
    ));
    let run = hook(&project, "make deploy");
    run.exits(2)
        .says("is not running (truth.toml:4); help: start it");
    assert_eq!(
        run.json()["hookSpecificOutput"]["permissionDecision"],
        "deny"
    );
    assert!(!run.output.contains("UNSET"));
    let repair = hook(
        &project,
        &format!("cd /srv && pm2 start {name} && docker compose up -d web"),
    );
    assert!(
        !repair
            .exits(0)
            .says("additionalContext")
            .output
            .contains("permissionDecision")
    );
    hook(&project, "pm2 start web; kill 1").exits(2);
    hook(&project, "pm2 start web db").exits(2);
    assert_eq!(hook(&project, "git commit -m 'kill 1'").exits(0).output, "");
    assert_eq!(kinds(&project), ["block", "warn", "block", "block"]);
}

#[test]
fn the_container_that_the_help_names_may_be_restarted() {
    use crate::support::docker::{Container, docker, has_engine};
    if !has_engine() {
        return;
    }
    let service = unique("web");
    let container = Container::idle(&[
        "--network=none",
        "-l",
        &format!("com.docker.compose.service={service}"),
    ]);
    docker(&["stop", "-t", "0", &container.0]);
    let project = Project::with(&format!("[process]\n{service} = 'docker'"));
    let repair = format!("docker restart {}", container.0);
    hook(&project, "./deploy.sh").exits(2).says(&repair);
    hook(&project, &repair).exits(0);
}

#[test]
fn the_switches_and_the_manifest_decide_what_is_blocked() {
    let project =
        Project::with("[hook]\nonly = 'env.*'\n[env]\nUNSET = { severity = 'warning' }\n");
    hook(&project, "kill 1").exits(0).says("UNSET");
    hook_with(&project, "kill 1", &[("WARN_AS_BLOCK", "Yes")]).exits(2);
    project.manifest("[hook]\nonly = 'env.*'\n[env]\nUNSET = {}\n");
    hook_with(&project, "kill 1", &[("CRITICAL_AS_WARN", "1")]).exits(0);
    assert_eq!(
        hook_with(&project, "kill 1", &[("DISABLE", "true")]).output,
        ""
    );
    project.write(
        "../home/.runtime-reality/expectations/vps.json",
        r#"{"processes": [{"name": "no-such-process"}]}"#,
    );
    hook_with(&project, "kill 1", &[("KEYWORD", "vps")])
        .exits(2)
        .says("no-such-process");
    let own = project.write(
        "t.json",
        r#"[{"toolNames": ["Bash"], "commandPattern": "^helm", "category": "deploy-script"}]"#,
    );
    let own_triggers = [("TRIGGERS_FILE", own.to_str().unwrap())];
    let exit_codes =
        ["helm upgrade", "kill 1"].map(|command| hook_with(&project, command, &own_triggers).code);
    assert_eq!(exit_codes, [2, 0]);
    hook_with(&project, "kill 1", &[("TRIGGERS_FILE", "none.json")])
        .exits(2)
        .says("built-in triggers");
    assert_eq!(
        kinds(&project),
        [
            "warn", "block", "warn", "disabled", "block", "block", "block"
        ]
    );
}

#[test]
fn a_failure_of_the_hook_itself_blocks_only_when_asked() {
    let silent = std::net::TcpListener::bind(("127.0.0.1", free_port())).unwrap();
    let project = Project::with(&format!(
        "[hook]\nonly = '*'\n[server]\na = {{ url = 'http://{}', timeout = '1h' }}\n[route]\n'GET /' = 200",
        silent.local_addr().unwrap()
    ));
    hook(&project, "kill 1").exits(0).says("took over 8 s");
    project.manifest("[process");
    hook_with(&project, "kill 1", &[("AUDIT_LOG", "/dev/full")])
        .exits(0)
        .says("truth.toml:1");
    hook_with(&project, "kill 1", &[("PROBE_FAIL_BLOCK", "1")]).exits(2);
    project.truth(&["hook", "--no-such-flag"]).exits(0);
    assert_eq!(project.truth(&["hook"]).exits(0).output, "");
    project.manifest("[hook]\nonly = '*'\n[rule]\nr = { check = 'undecided(\"blind\")' }");
    hook(&project, "kill 1").exits(0).says("blind");
    assert_eq!(
        kinds(&project),
        ["probe-fail", "probe-fail", "skip-noprobe"]
    );
}

#[test]
fn audit_lines_stay_whole_and_masked_and_extend_a_log_of_format_1() {
    let project = Project::with(&format!("[process.{}]", unique("api")));
    project.write(
        "../home/.runtime-reality/audit.log",
        std::fs::read(format!("{REPOSITORY}/tests/format-1/audit.log")).unwrap(),
    );
    let command = format!(
        "KEY=hunter1 ./deploy.sh --token hunter2 # {}",
        "é".repeat(9000)
    );
    std::thread::scope(|scope| {
        (0..24).for_each(|_| drop(scope.spawn(|| hook(&project, &command).code)))
    });
    let lines = audit(&project);
    let fields = |line: &Value| {
        line.as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect::<Vec<_>>()
    };
    assert!(
        lines.len() == 25
            && fields(&lines[0])
                .iter()
                .all(|field| fields(&lines[24]).contains(field))
    );
    assert!(!json!(lines).to_string().contains("hunter"));
    let log = project.root.join("../home/.runtime-reality/audit.log");
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&log.metadata().unwrap()) & 0o777,
        0o600
    );
}

#[test]
fn install_keeps_other_settings_and_can_run_twice() {
    let project = Project::new();
    project.write(
        ".claude/settings.json",
        r#"{"z": 1, "hooks": {"PreToolUse": [{"matcher": "Edit"}]}, "a": 2}"#,
    );
    (0..2).for_each(|_| assert_eq!(project.truth(&["hook", "install", "claude"]).code, 0));
    let ours = json!({ "matcher": "Bash", "hooks": [{ "type": "command", "command": "truth hook", "timeout": 15 }] });
    let of_session =
        json!([{ "hooks": [{ "type": "command", "command": "truth hook", "timeout": 60 }] }]);
    let hooks = json!({ "PreToolUse": [{ "matcher": "Edit" }, ours], "SessionStart": of_session, "Stop": of_session });
    assert_eq!(
        project.read(".claude/settings.json"),
        format!("{:#}\n", json!({ "z": 1, "hooks": hooks, "a": 2 }))
    );
    project.write(".claude/settings.json", r#"{"hooks": []}"#);
    project
        .truth(&["hook", "install", "claude"])
        .exits(2)
        .says("left as it is");
}

#[test]
fn the_real_codex_picks_up_the_installed_hook() {
    need!("bash", "git");
    if !crate::snapshot::has_codex() {
        return;
    }
    let project = Project::new();
    project.write(
        "../home/.codex/config.toml",
        format!("[projects.{:?}]\ntrust_level = 'trusted'\n", project.root),
    );
    project.truth(&["hook", "install", "codex"]).exits(0);
    project.commit();
    let script = r#"coproc exec codex app-server
        client='{"clientInfo":{"name":"t","version":"1"},"capabilities":{"experimentalApi":true}}'
        echo '{"id":1,"method":"initialize","params":'"$client"'}
        {"id":2,"method":"hooks/list","params":{}}' >&${COPROC[1]}
        while read -rt 30 line <&${COPROC[0]} && [[ $line != '{"id":2'* ]]; do :; done
        echo "$line"; kill -9 $COPROC_PID"#;
    project
        .run("unshare", &["-rn", "bash", "-c", script])
        .says(r#""command":"truth hook""#)
        .says(r#""eventName":"preToolUse""#);
}
