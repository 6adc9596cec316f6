//! The cache never changes a report.

use crate::need;
use crate::support::{Project, Run, TRUTH};

/// Enough commits for the cache to be used.
const LONG_HISTORY: &str = "for n in $(seq 210); do \
    printf 'commit refs/heads/main\\ncommitter t <t@example.test> 1 +0000\\ndata 0\\n'; \
    [ $n != 1 ] || echo 'from main^0'; done | git fast-import --quiet";

fn assert_same_without_cache(project: &Project, flags: &[&str]) {
    let mut command = project.command(TRUTH, &[&["check", "--format", "json"], flags].concat());
    let expected = Run::of(command.env("TRUTH_NO_CACHE", "1")).stdout;
    for _first_and_later in 0..2 {
        assert_eq!(project.check(flags).stdout, expected);
    }
}

#[test]
fn the_report_is_the_same_as_history_grows_is_rewritten_or_the_cache_is_damaged() {
    need!("git");
    let project = Project::with_old_drift();
    project.write("CLAUDE.md", "Call `place_order()`, not `other_order()`.\n");
    project.commit();
    project.run("sh", &["-c", LONG_HISTORY]).exits(0);
    for change in [
        "true",
        "sed -i s/place_order/send_order/ app/orders.py",
        "git commit -qam change; git commit -q --allow-empty -m change; git commit -q --allow-empty -m change",
        "echo 'Use `send_order()`.' >> CLAUDE.md; git commit -qam change; git mv app/orders.py app/a.py; git commit -qm change",
        "git reset -q --hard HEAD~4; git rm -q app/orders.py; git commit -qm change",
        "for file in ~/.cache/truth/*/*; do printf x | dd of=$file bs=1 seek=9 conv=notrunc 2>&1; done",
        "rm -r ~/.cache/truth; touch ~/.cache/truth",
    ] {
        let identity = "git config user.name test; git config user.email test@example.test";
        project
            .run("sh", &["-ec", &format!("{identity}; {change}")])
            .exits(0);
        assert_same_without_cache(&project, &[]);
        assert_same_without_cache(&project, &["--since", "HEAD~2"]);
    }
    project.check(&[]).says("removed from `app/orders.py`");
}

#[test]
fn a_file_is_passed_over_only_while_it_could_change_nothing() {
    need!("git", "strace");
    let project = Project::with("[memory]\nplace_order = 'symbol'\nsend_order = 'symbol'\n");
    for number in 0..600 {
        project.write(&format!("src/{number:03}.py"), "def other_name(): pass\n");
    }
    for file in ["src/100.py", "src/300.py"] {
        project.write(file, "def place_order(): pass\ndef resend_order(): pass\n");
    }
    // A file that has only just changed is always read.
    std::thread::sleep(std::time::Duration::from_millis(2100));
    assert_same_without_cache(&project, &[]);
    let opened = project
        .run("strace", &["-f", "-e", "trace=openat", TRUTH, "check"])
        .output;
    assert!(opened.contains("src/100.py") && !opened.contains("src/300.py"));
    project.truth(&["check", "--output", "src/200.py"]).exits(2);

    for change in [
        "sed -i /resend_order/d src/100.py",
        "rm src/100.py",
        "cp -p src/400.py ../old; echo 'def send_order(): pass' > src/400.py; touch -r ../old src/400.py",
    ] {
        project.run("sh", &["-ec", change]).exits(0);
        assert_same_without_cache(&project, &[]);
    }
    project.check(&[]).exits(0);
}

#[test]
fn a_cache_inside_the_project_proves_no_symbol() {
    need!("git");
    let mut project = Project::new();
    project.write("AGENTS.md", "Call `place_order()`.\n");
    project.write("a.py", "def place_order(): pass\n");
    project.commit();
    project.write("a.py", "");
    project.commit();
    project.git(&["branch", "-M", "main"]);
    project.run("sh", &["-c", LONG_HISTORY]).exits(0);
    let folder = project.root.join("ci-cache");
    project.set("XDG_CACHE_HOME", folder.to_str().unwrap());
    for _first_and_later in 0..2 {
        project.check(&[]).exits(1);
    }
    assert!(folder.exists());
    assert_eq!(project.run("git", &["status", "--short"]).stdout, "");
}
