//! Which commands change the runtime.

use serde::{Deserialize, Serialize};
use truth_engine::paths::file_name;

use super::shell::{self, Command};

/// The family of a command that changes the runtime.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    ComposeMutation,
    SystemctlMutation,
    ProcessKill,
    DeployScript,
}

#[derive(Debug, PartialEq)]
pub struct Trigger {
    pub category: Category,
    /// What it starts or restarts, if it does only that.
    pub starts: Option<Vec<String>>,
}

const DEEPEST: usize = 16;
const SHELLS: &[&str] = &["sh", "bash", "zsh", "dash", "ksh", "ash", "fish"];
const INTERPRETERS: &[&str] = &["source", ".", "python", "python3", "node", "tsx", "ts-node", "ruby", "perl"];

/// Programs that run the rest of their line: the options that take a value, and how many words of their own follow.
#[rustfmt::skip]
const WRAPPERS: &[(&str, &[&str], usize)] = &[
    ("sudo", &["-u", "-g", "-h", "-p", "-C", "-D", "--user", "--group"], 0), ("doas", &["-u"], 0), ("env", &["-u", "-C", "--unset", "--chdir"], 0),
    ("xargs", &["-n", "-I", "-P", "-d", "-L", "-a", "-s", "-E"], 0), ("timeout", &["-s", "-k", "--signal"], 1), ("nice", &["-n"], 0),
    ("ionice", &["-c", "-n"], 0), ("flock", &["-w", "-E"], 1), ("runuser", &["-u"], 0), ("npx", &["-p", "--package"], 0), ("parallel", &["-j"], 0),
    ("nohup", &[], 0), ("setsid", &[], 0), ("stdbuf", &[], 0), ("time", &[], 0), ("exec", &[], 0), ("command", &[], 0), ("builtin", &[], 0),
    ("bunx", &[], 0), ("busybox", &[], 0), ("pkexec", &[], 0), ("function", &[], 1), ("if", &[], 0), ("then", &[], 0), ("elif", &[], 0),
    ("else", &[], 0), ("while", &[], 0), ("until", &[], 0), ("do", &[], 0), ("!", &[], 0), ("{", &[], 0),
];

struct Family {
    programs: &'static [&'static str],
    category: Category,
    /// Options whose value is the next word.
    valued: &'static [&'static str],
    starting: &'static [&'static str],
    changing: &'static [&'static str],
}

#[rustfmt::skip]
const FAMILIES: &[Family] = &[
    Family {
        programs: &["docker", "podman", "nerdctl", "docker-compose", "podman-compose"], category: Category::ComposeMutation,
        valued: &["--file", "-p", "--project-name", "--env-file", "--profile", "--project-directory", "--ansi", "--progress", "-H", "--host", "--context", "-c",
                  "--config", "--log-level", "-t", "--timeout", "--time", "--wait-timeout", "--pull"],
        starting: &["up", "start", "restart", "unpause"],
        changing: &["down", "stop", "kill", "rm", "remove", "pause", "scale", "update", "prune", "deploy", "rollback", "rename"],
    },
    Family {
        programs: &["systemctl"], category: Category::SystemctlMutation,
        valued: &["-p", "--property", "-t", "--type", "-H", "--host", "-M", "--machine", "-s", "--signal", "-n", "-o", "--state"],
        starting: &["start", "restart", "try-restart", "reload-or-restart"],
        changing: &["stop", "reload", "force-reload", "try-reload-or-restart", "kill", "enable", "disable", "reenable", "mask", "unmask", "isolate", "edit",
                    "set-property", "revert", "daemon-reload", "daemon-reexec", "reboot", "poweroff", "halt"],
    },
    Family {
        programs: &["pm2"], category: Category::ProcessKill, valued: &[], starting: &["start", "restart"],
        changing: &["stop", "delete", "del", "kill", "reload", "scale", "update", "resurrect", "startOrRestart", "startOrReload", "sendSignal"],
    },
];
/// Words between a container tool and its verb.
const NOUNS: &[&str] = &["compose", "container", "service", "stack", "system", "pod"];
/// The options with which a start is still only a start of what it names.
#[rustfmt::skip]
const HARMLESS: &[&str] = &[
    "-d", "--detach", "--wait", "--wait-timeout", "--build", "--no-build", "--no-deps", "--force-recreate", "--no-recreate", "-f", "--file", "-p",
    "--project-name", "--env-file", "--profile", "--project-directory", "-t", "--timeout", "--time", "--user", "--system", "--no-block", "-q", "--update-env",
];

pub fn triggers(line: &str) -> Vec<Trigger> {
    in_line(line, 0)
}

fn in_line(line: &str, depth: usize) -> Vec<Trigger> {
    let commands = if depth < DEEPEST { shell::parse(line) } else { Vec::new() };
    let mut found = Vec::new();
    for (at, command) in commands.iter().enumerate() {
        // What a shell at the end of a pipe would run.
        let echoed = |before: &Command| {
            before
                .input
                .clone()
                .or_else(|| ["echo", "printf"].contains(&&*before.words[0]).then(|| before.words[1..].join(" ")))
        };
        let piped = || commands[..at].last().filter(|_| command.is_piped).and_then(echoed);
        let words: Vec<&str> = command.words.iter().map(String::as_str).collect();
        found.extend(in_command(&words, &|| command.input.clone().or_else(piped), depth));
    }
    found
}

/// The words from the first that is no option.
fn after_options<'a, 'w>(mut words: &'a [&'w str], valued: &[&str]) -> &'a [&'w str] {
    while let [option, rest @ ..] = words
        && option.starts_with(['-', '+'])
    {
        words = &rest[usize::from(valued.contains(option)).min(rest.len())..];
    }
    words
}

fn operands<'w>(mut words: &[&'w str], valued: &[&str]) -> Vec<&'w str> {
    let mut found = Vec::new();
    while let [operand, rest @ ..] = after_options(words, valued) {
        found.push(*operand);
        words = rest;
    }
    found
}

fn in_command(mut words: &[&str], input: &dyn Fn() -> Option<String>, depth: usize) -> Vec<Trigger> {
    // With `xargs`, or on another host, a start is not known to be a repair of this one.
    let mut is_open_ended = false;
    let (program, arguments) = loop {
        let [first, rest @ ..] = words else { return Vec::new() };
        words = match (file_name(first), rest, WRAPPERS.iter().find(|(name, ..)| *name == file_name(first))) {
            _ if first.split_once('=').is_some_and(|(name, _)| !name.contains('/')) => rest,
            ("command", ["-v" | "-V", ..], _) | ("sudo", ["-l", ..], _) => return Vec::new(),
            ("flock", [.., "-c", line], _) | ("su" | "runuser", [.., "-c", line] | ["-c", line, ..], _) => {
                return in_line(line, depth + 1);
            }
            ("uv" | "poetry" | "pipenv", ["run", rest @ ..], _)
            | ("pnpm" | "npm" | "yarn" | "bundle", ["exec" | "dlx", rest @ ..], _) => after_options(rest, &[]),
            ("pnpm" | "yarn", ["pm2", ..], _) => rest,
            (name, _, Some((_, valued, own))) => {
                is_open_ended |= name == "xargs" || name == "parallel";
                after_options(rest, valued).get(*own..).unwrap_or_default()
            }
            (name, ..) => break (name, rest),
        };
    };
    let joined = |words: &[&str]| {
        Some(words.join(" "))
            .filter(|line| !line.is_empty())
            .or_else(input)
            .map(|line| in_line(&line, depth + 1))
            .unwrap_or_default()
    };
    let found = match program {
        "eval" => joined(arguments),
        "watch" => joined(after_options(arguments, &["-n"])),
        "ssh" => joined(
            after_options(arguments, &["-i", "-p", "-o", "-l", "-F", "-J", "-L", "-R"]).get(1..).unwrap_or_default(),
        ),
        "find" if depth < DEEPEST => arguments
            .split(|word| word.starts_with("-exec"))
            .skip(1)
            .flat_map(|run| in_command(run, &|| None, depth + 1))
            .collect(),
        _ if SHELLS.contains(&program) => {
            let rest = after_options(arguments, &["-o", "-O", "-euo", "-eo"]);
            let has = |letter| {
                arguments[..arguments.len() - rest.len()]
                    .iter()
                    .any(|it| it.starts_with('-') && !it.starts_with("--") && it.contains(letter))
            };
            match rest {
                _ if has('n') => Vec::new(),
                [line, ..] if has('c') => in_line(line, depth + 1),
                [script, rest @ ..] if !has('s') => Vec::from_iter(deployment(script, rest)),
                _ => joined(&[]),
            }
        }
        _ => Vec::from_iter(classify(words[0], program, arguments)),
    };
    let close = |it: Trigger| Trigger { starts: it.starts.filter(|_| !is_open_ended && program != "ssh"), ..it };
    found.into_iter().map(close).collect()
}

fn is_rehearsal(arguments: &[&str]) -> bool {
    arguments.iter().any(|word| ["--help", "-h", "--dry-run", "--version"].contains(word))
}

fn is_deploy(name: &str) -> bool {
    let words: Vec<_> = name.split(['-', '_', '.', ':']).collect();
    words.iter().any(|word| ["deploy", "redeploy"].contains(word))
        && !words.iter().any(|word| ["test", "check", "status", "logs", "dry", "lint"].contains(word))
}

fn deployment(script: &str, arguments: &[&str]) -> Option<Trigger> {
    (is_deploy(file_name(script)) && !is_rehearsal(arguments))
        .then_some(Trigger { category: Category::DeployScript, starts: None })
}

fn classify(path: &str, program: &str, arguments: &[&str]) -> Option<Trigger> {
    let has = |options: &[&str]| arguments.iter().any(|word| options.contains(word));
    let only_asks = has(&["-0", "-l", "-L", "--list", "--signal=0"])
        || arguments.windows(2).any(|it| matches!(it, ["-s" | "--signal", "0"]));
    let kill = Some(Trigger { category: Category::ProcessKill, starts: None });
    match (program, arguments) {
        _ if is_rehearsal(arguments) => None,
        ("kill" | "pkill" | "killall" | "kill-port", _) => kill.filter(|_| !only_asks),
        ("fuser", _) => kill.filter(|_| {
            arguments
                .iter()
                .any(|it| *it == "--kill" || (it.starts_with('-') && !it.starts_with("--") && it.contains('k')))
        }),
        ("service" | "rc-service" | "invoke-rc.d", [name, verb, ..]) => in_family(&FAMILIES[1], program, &[verb, name]),
        (_, [verb, ..]) if path.starts_with("/etc/init.d/") => in_family(&FAMILIES[1], program, &[verb, program]),
        ("make" | "just" | "task", _) if has(&["-n", "--just-print", "-q", "--show"]) => None,
        ("make" | "just" | "task", _) => operands(arguments, &["-C", "-f"])
            .into_iter()
            .filter(|it| !it.contains('='))
            .find_map(|it| deployment(it, &[])),
        ("npm" | "pnpm" | "yarn" | "bun", _) => {
            let words = operands(arguments, &["--filter", "-F", "--prefix", "-C", "--cwd", "--workspace", "workspace"]);
            let words = if words.first() == Some(&"workspace") { words.get(2..)? } else { &words };
            deployment(words.iter().find(|word| !["run", "run-script"].contains(word))?, &[])
        }
        _ if INTERPRETERS.contains(&program) && !has(&["-c", "-m", "-e"]) => {
            deployment(after_options(arguments, &[]).first()?, &[])
        }
        _ => match FAMILIES.iter().find(|family| family.programs.contains(&program)) {
            Some(family) => in_family(family, program, arguments),
            None => deployment(path, arguments),
        },
    }
}

fn in_family(family: &Family, program: &str, arguments: &[&str]) -> Option<Trigger> {
    // For Compose, `-f` names a file; elsewhere it forces.
    let file = (program.ends_with("compose") || arguments.contains(&"compose")).then_some("-f");
    let words = operands(arguments, &[family.valued, file.as_slice()].concat());
    let mut words =
        words.into_iter().skip_while(|word| family.category == Category::ComposeMutation && NOUNS.contains(word));
    let verb = words.next()?;
    let runs_detached = verb == "run"
        && family.category == Category::ComposeMutation
        && arguments.iter().any(|it| ["-d", "--detach", "-dit", "-itd"].contains(it));
    if !family.starting.contains(&verb) && !family.changing.contains(&verb) && !runs_detached {
        return None;
    }
    let is_plain =
        arguments.iter().all(|it| !it.starts_with('-') || HARMLESS.contains(&it.split('=').next().unwrap_or_default()));
    let names: Vec<String> = words.map(str::to_owned).collect();
    Some(Trigger {
        category: family.category,
        starts: (family.starting.contains(&verb) && is_plain && !names.is_empty()).then_some(names),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_triggers_wherever_the_shell_would_run_it() {
        for line in [
            "a | b 2>&1 && { sudo -u x env A=1 /bin/kill 1; }",
            "echo `kill 1`",
            "diff <(kill 1) a",
            "x=\"$(pkill a)\"",
            "case $a in b) kill 1;; esac",
            "bash -euo pipefail -c \"sh -c 'kill 1'\"",
            "bash <<'E'\nkill 1\nE",
            "cat <<E\n$(kill 1)\nE",
            "cat <<-E >a\n\tit's\n\tE\nkill 1",
            "echo $((1<<2))\nkill 1",
            "echo 'kill 1' | sh",
            "pgrep a | xargs -I {} kill {}",
            "find . -exec kill 1 ';'",
            "echo \"unclosed; kill 1",
            "f() { kill 1; }; f",
        ] {
            assert_eq!(triggers(line), [Trigger { category: Category::ProcessKill, starts: None }], "{line}");
        }
    }

    #[test]
    fn a_mention_or_a_look_does_not() {
        for line in [
            "git commit -m \"$(cat <<'E'\nDon't; kill 1\nE\n)\"",
            "echo a > kill; echo a#b # ; kill 1",
            "case $a in kill) true;; esac",
            "a=(kill 1)",
            "kill -s 0 1",
            "docker exec web ls stop",
            "docker compose -f stop logs restart",
            "systemctl -p stop show restart",
            "service web status",
            "npm install deploy",
            "pytest tests/test_deploy.py; ./deploy.sh --help",
        ] {
            assert_eq!(triggers(line), [], "{line}");
        }
    }

    #[test]
    fn only_a_plain_start_names_what_it_starts() {
        let starts = |line| triggers(line).pop().unwrap().starts.map(|names| names.join(" "));
        assert_eq!(starts("docker compose -f a.yml up -d web db 2>&1").as_deref(), Some("web db"));
        assert_eq!(starts("service web restart").as_deref(), Some("web"));
        for line in [
            "docker compose up -d",
            "docker compose up --remove-orphans web",
            "ls | xargs systemctl start web",
            "ssh h pm2 start web",
            "pm2 stop web",
        ] {
            assert_eq!(starts(line), None, "{line}");
        }
    }

    #[test]
    fn no_line_crashes_it() {
        let pieces = [
            "$(", ")", "(", "`", "'", "\"", "\\", "<<", "E", "\n", " ", "|", "&", "sh ", "-c ", "eval ", "kill", "é",
            "$", "<", "=", "sudo ", "-u",
        ];
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..50_000 {
            triggers(&(0..12).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>());
        }
        assert_eq!(triggers(&format!("{}kill 1", "$( ".repeat(50_000))).len(), 1);
    }
}
