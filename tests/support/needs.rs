//! What a test needs of the machine. Without it the test is ignored, and under CI it fails.

use std::collections::BTreeMap;
use std::panic::{catch_unwind, resume_unwind};
use std::process::{Command, Stdio};
use std::sync::Mutex;

use super::{search_path, which};

/// The versions that the tests are known to hold for: from the first, and below the second. Where
/// a test compares with a program's behaviour or its help, a later one may differ. `.ci/run`
/// installs versions in these ranges.
#[rustfmt::skip]
const VERSIONS: &[(&str, &str, &str)] = &[
    ("ansible-playbook --version", "2.14", "2.15"),
    ("claude --version", "2.1.277", "2.2"),
    ("codex --version", "0.169", "0.170"),
    ("composer --version", "2.5", "3"),
    ("deno --version", "2.8", "3"),
    ("docker --version", "20.10", "29"),
    ("dotenv --version", "1.2.5", "1.3"),
    ("git --version", "2.39", "3"),
    ("go version | sed s/go1/1/", "1.19", "2"),
    ("helm version", "4.2", "4.3"),
    ("hugo version", "0.162", "0.163"),
    ("just --version", "1.48", "2"),
    ("kube-apiserver --version", "1.34", "1.35"),
    ("kubectl version --client", "1.34", "1.35"),
    ("make --version", "4.3", "5"),
    ("mariadbd --version", "10.11", "11"),
    ("mdbook --version", "0.5", "0.6"),
    ("mise --version", "2026.4", "2027"),
    ("mkdocs --version", "1.6", "2"),
    ("new-go version | sed s/go1/1/", "1.23", "2"),
    ("node --version", "20.12", "27"),
    ("npm --version", "10", "12"),
    ("openssl version", "3", "4"),
    ("oracle-mysql --version", "9", "10"),
    ("oracle-mysqld --version", "9", "10"),
    ("pgbouncer --version", "1.18", "2"),
    ("php --version", "8.2", "9"),
    ("pnpm --version", "10", "11"),
    ("podman --version", "4.3", "4.4"),
    ("poe --version", "0.49", "0.50"),
    ("postgres --version", "15", "19"),
    ("pre-commit --version", "4", "5"),
    ("psql --version", "15", "19"),
    ("python3 --version", "3.11", "4"),
    ("redis-server --version", "7", "9"),
    ("rpm --version", "4.18", "5"),
    ("sphinx-build --version", "9", "10"),
    ("systemctl --version", "252", "253"),
    ("task --version", "3.51", "4"),
    ("tofu version", "1.10", "1.13"),
    ("yarn --version", "4", "5"),
    ("zensical --version", "0.1", "0.2"),
];

/// Where a version does not tell, a script that must succeed, and what that shows.
#[rustfmt::skip]
const ABILITIES: &[(&str, &str, &str)] = &[
    ("docker-compose", "docker-compose config --help | grep -q -e --format", "version 2 or later"),
    ("uvicorn", "for module in fastapi redis; do uvicorn $module:none 2>&1 | grep -q Attribute || exit; done", "fastapi and redis"),
    ("sphinx-build", "$(sed -n '1s/^#!//p' $(command -v sphinx-build)) -c 'import myst_parser'", "myst-parser"),
    ("strace", "strace -o /dev/null true", "the right to trace"),
    ("unshare", "unshare -rnpf --mount-proc true", "the right to make namespaces"),
    ("busybox", "! ldd $(command -v busybox)", "static linking"),
];

struct Missing(String);

/// Ends the test unless this holds.
pub fn require(what: &str, is_there: bool) {
    if !is_there {
        assert!(std::env::var_os("CI").is_none(), "needs {what}");
        resume_unwind(Box::new(Missing(format!("needs {what}"))));
    }
}

/// Runs a test. The error says what it lacks.
pub fn attempt(test: fn()) -> Result<(), String> {
    catch_unwind(test).map_err(|payload| match payload.downcast::<Missing>() {
        Ok(missing) => missing.0,
        Err(failure) => resume_unwind(failure),
    })
}

/// Ends the test unless these programs are installed, in versions that it knows.
#[macro_export]
macro_rules! need {
    ($($program:expr),*) => {{$($crate::support::needs::program($program);)*}};
}

pub fn program(name: &str) {
    static LACKS: Mutex<BTreeMap<String, Option<String>>> = Mutex::new(BTreeMap::new());
    let lack = LACKS
        .lock()
        .unwrap()
        .entry(name.to_owned())
        .or_insert_with(|| lack_of(name))
        .clone();
    require(lack.as_deref().unwrap_or(name), lack.is_none());
}

fn lack_of(name: &str) -> Option<String> {
    if which(name).is_none() {
        return Some(name.to_owned());
    }
    let is_of_it = |line: &str| line.split(' ').next() == Some(name);
    if let Some((line, from, below)) = VERSIONS.iter().find(|(line, ..)| is_of_it(line)) {
        let printed = output_of(line).unwrap_or_default();
        let version = regex::Regex::new(r"(?:^|[ v=\x22])(\d+(?:\.\d+)*)").unwrap();
        let found = version
            .captures(&printed)
            .map_or("none", |found| found.get(1).unwrap().as_str());
        if !(numbers(from)..numbers(below)).contains(&numbers(found)) {
            return Some(format!(
                "{name} from {from} and below {below}, and found {found}"
            ));
        }
    }
    let (.., ability) = ABILITIES
        .iter()
        .find(|(program, script, _)| *program == name && output_of(script).is_none())?;
    Some(format!("{name} with {ability}"))
}

fn numbers(version: &str) -> Vec<u32> {
    version
        .split('.')
        .filter_map(|number| number.parse().ok())
        .collect()
}

/// Some programs look for updates when they are asked for their version, so they get no network.
fn output_of(script: &str) -> Option<String> {
    let home = tempfile::tempdir().unwrap();
    let offline = r#"unshare -rn true 2>/dev/null && exec unshare -rn sh -c "$0"; eval "$0""#;
    let output = Command::new("sh")
        .args(["-c", offline, script])
        .env_clear()
        .envs([
            ("PATH", search_path()),
            ("HOME", home.path().display().to_string()),
        ])
        .current_dir(home.path())
        .stdin(Stdio::null())
        .output()
        .unwrap();
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}
