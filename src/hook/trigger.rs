//! Which commands change the runtime.

use serde::{Deserialize, Serialize};
use truth_syntax::paths::file_name;
use truth_syntax::shell::{self, Command, Runs, Unwrapped, after_options, operands};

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

const MAX_DEPTH: usize = 16;
const INTERPRETERS: &[&str] = &[
    "source", ".", "python", "python3", "node", "tsx", "ts-node", "ruby", "perl",
];

/// A tool that takes a verb, then the names of what it acts on.
struct Family {
    programs: &'static [&'static str],
    category: Category,
    /// Options whose value is the next word.
    valued: &'static [&'static str],
    /// Verbs that start or restart something.
    starting: &'static [&'static str],
    /// Verbs that change the runtime in any other way.
    changing: &'static [&'static str],
}

#[rustfmt::skip]
const CONTAINER_TOOLS: Family = Family {
    programs: &["docker", "podman", "nerdctl", "docker-compose", "podman-compose"],
    category: Category::ComposeMutation,
    valued: &["--file", "-p", "--project-name", "--env-file", "--profile", "--project-directory", "--ansi",
              "--progress", "-H", "--host", "--context", "-c", "--config", "--log-level", "-t", "--timeout", "--time",
              "--wait-timeout", "--pull"],
    starting: &["up", "start", "restart", "unpause"],
    changing: &["down", "stop", "kill", "rm", "remove", "pause", "scale", "update", "prune", "deploy", "rollback",
                "rename"],
};
#[rustfmt::skip]
const SYSTEMCTL: Family = Family {
    programs: &["systemctl"],
    category: Category::SystemctlMutation,
    valued: &["-p", "--property", "-t", "--type", "-H", "--host", "-M", "--machine", "-s", "--signal", "-n", "-o",
              "--state"],
    starting: &["start", "restart", "try-restart", "reload-or-restart"],
    changing: &["stop", "reload", "force-reload", "try-reload-or-restart", "kill", "enable", "disable", "reenable",
                "mask", "unmask", "isolate", "edit", "set-property", "revert", "daemon-reload", "daemon-reexec",
                "reboot", "poweroff", "halt"],
};
#[rustfmt::skip]
const PM2: Family = Family {
    programs: &["pm2"],
    category: Category::ProcessKill,
    valued: &[],
    starting: &["start", "restart"],
    changing: &["stop", "delete", "del", "kill", "reload", "scale", "update", "resurrect", "startOrRestart",
                "startOrReload", "sendSignal"],
};
const FAMILIES: &[Family] = &[CONTAINER_TOOLS, SYSTEMCTL, PM2];
/// Words between a container tool and its verb.
const NOUNS: &[&str] = &["compose", "container", "service", "stack", "system", "pod"];
/// Options that do not make a start command affect anything but the services it names.
#[rustfmt::skip]
const HARMLESS_OPTIONS: &[&str] = &[
    "-d", "--detach", "--wait", "--wait-timeout", "--build", "--no-build", "--no-deps", "--force-recreate",
    "--no-recreate", "-f", "--file", "-p", "--project-name", "--env-file", "--profile", "--project-directory", "-t",
    "--timeout", "--time", "--user", "--system", "--no-block", "-q", "--update-env",
];

pub fn triggers(line: &str) -> Vec<Trigger> {
    in_line(line, 0)
}

fn in_line(line: &str, depth: usize) -> Vec<Trigger> {
    let commands = if depth < MAX_DEPTH {
        shell::parse(line)
    } else {
        Vec::new()
    };
    let mut found = Vec::new();
    for (at, command) in commands.iter().enumerate() {
        // A shell at the end of a pipe runs the text that the previous command prints.
        let echoed = |before: &Command| {
            before.input.clone().or_else(|| {
                let prints_arguments = ["echo", "printf"].contains(&&*before.words[0]);
                prints_arguments.then(|| before.words[1..].join(" "))
            })
        };
        let piped = || {
            commands[..at]
                .last()
                .filter(|_| command.is_piped)
                .and_then(echoed)
        };
        found.extend(in_command(
            &command.words(),
            &|| command.input.clone().or_else(piped),
            depth,
        ));
    }
    found
}

/// `input` returns the command's standard input, if that is known.
fn in_command(words: &[&str], input: &dyn Fn() -> Option<String>, depth: usize) -> Vec<Trigger> {
    let Unwrapped { wrappers, runs } = shell::unwrap(words);
    let as_line = |words: &[&str]| {
        let line = if words.is_empty() {
            input()
        } else {
            Some(words.join(" "))
        };
        line.map(|line| in_line(&line, depth + 1))
            .unwrap_or_default()
    };
    // `xargs` adds names that are not visible here, and `ssh` acts on another host. In both cases a
    // start cannot count as a repair of this host.
    let mut is_open_ended = wrappers
        .iter()
        .any(|wrapper| ["xargs", "parallel"].contains(wrapper));
    let found = match runs {
        Runs::Nothing => Vec::new(),
        Runs::Line(line) => in_line(line, depth + 1),
        Runs::Input => as_line(&[]),
        Runs::Script(script, arguments) => Vec::from_iter(deployment(script, arguments)),
        Runs::Program(path, arguments) => match file_name(path) {
            "eval" => as_line(arguments),
            "watch" => as_line(after_options(arguments, &["-n"])),
            "ssh" => {
                is_open_ended = true;
                let from_host =
                    after_options(arguments, &["-i", "-p", "-o", "-l", "-F", "-J", "-L", "-R"]);
                as_line(from_host.get(1..).unwrap_or_default())
            }
            "find" if depth < MAX_DEPTH => {
                let executed = arguments.split(|word| word.starts_with("-exec")).skip(1);
                executed
                    .flat_map(|words| in_command(words, &|| None, depth + 1))
                    .collect()
            }
            program => Vec::from_iter(classify(path, program, arguments)),
        },
    };
    found
        .into_iter()
        .map(|trigger| Trigger {
            starts: trigger.starts.filter(|_| !is_open_ended),
            ..trigger
        })
        .collect()
}

fn is_help_or_dry_run(arguments: &[&str]) -> bool {
    arguments
        .iter()
        .any(|word| ["--help", "-h", "--dry-run", "--version"].contains(word))
}

fn is_deploy(name: &str) -> bool {
    let words: Vec<_> = name.split(['-', '_', '.', ':']).collect();
    let mentions_deploy = words
        .iter()
        .any(|word| ["deploy", "redeploy"].contains(word));
    let is_read_only = words
        .iter()
        .any(|word| ["test", "check", "status", "logs", "dry", "lint"].contains(word));
    mentions_deploy && !is_read_only
}

fn deployment(script: &str, arguments: &[&str]) -> Option<Trigger> {
    let deploys = is_deploy(file_name(script)) && !is_help_or_dry_run(arguments);
    deploys.then_some(Trigger {
        category: Category::DeployScript,
        starts: None,
    })
}

fn classify(path: &str, program: &str, arguments: &[&str]) -> Option<Trigger> {
    let has = |options: &[&str]| arguments.iter().any(|word| options.contains(word));
    let has_signal_zero = arguments
        .windows(2)
        .any(|pair| matches!(pair, ["-s" | "--signal", "0"]));
    let sends_no_signal = has(&["-0", "-l", "-L", "--list", "--signal=0"]) || has_signal_zero;
    let kill = Some(Trigger {
        category: Category::ProcessKill,
        starts: None,
    });
    match (program, arguments) {
        _ if is_help_or_dry_run(arguments) => None,
        ("kill" | "pkill" | "killall" | "kill-port", _) => kill.filter(|_| !sends_no_signal),
        ("fuser", _) => {
            kill.filter(|_| has(&["--kill"]) || shell::has_short_option(arguments, 'k'))
        }
        ("service" | "rc-service" | "invoke-rc.d", [name, verb, ..]) => {
            in_family(&SYSTEMCTL, program, &[verb, name])
        }
        (_, [verb, ..]) if path.starts_with("/etc/init.d/") => {
            in_family(&SYSTEMCTL, program, &[verb, program])
        }
        ("make" | "just" | "task", _) if has(&["-n", "--just-print", "-q", "--show"]) => None,
        ("make" | "just" | "task", _) => operands(arguments, &["-C", "-f"])
            .into_iter()
            .filter(|operand| !operand.contains('='))
            .find_map(|target| deployment(target, &[])),
        ("npm" | "pnpm" | "yarn" | "bun", _) => {
            let words = operands(
                arguments,
                &[
                    "--filter",
                    "-F",
                    "--prefix",
                    "-C",
                    "--cwd",
                    "--workspace",
                    "workspace",
                ],
            );
            let words = if words.first() == Some(&"workspace") {
                words.get(2..)?
            } else {
                &words
            };
            let script = words
                .iter()
                .find(|word| !["run", "run-script"].contains(word))?;
            deployment(script, &[])
        }
        _ if INTERPRETERS.contains(&program) && !has(&["-c", "-m", "-e"]) => {
            deployment(after_options(arguments, &[]).first()?, &[])
        }
        _ => match FAMILIES
            .iter()
            .find(|family| family.programs.contains(&program))
        {
            Some(family) => in_family(family, program, arguments),
            None => deployment(path, arguments),
        },
    }
}

fn in_family(family: &Family, program: &str, arguments: &[&str]) -> Option<Trigger> {
    // For Compose, `-f` names a file; elsewhere it forces.
    let is_compose = program.ends_with("compose") || arguments.contains(&"compose");
    let file_option = is_compose.then_some("-f");
    let is_container_tool = family.category == Category::ComposeMutation;
    let words = operands(arguments, &[family.valued, file_option.as_slice()].concat());
    let mut words = words
        .into_iter()
        .skip_while(|word| is_container_tool && NOUNS.contains(word));
    let verb = words.next()?;
    let is_detached = arguments
        .iter()
        .any(|argument| ["-d", "--detach", "-dit", "-itd"].contains(argument));
    let runs_detached = is_container_tool && verb == "run" && is_detached;
    let is_start = family.starting.contains(&verb);
    if !is_start && !family.changing.contains(&verb) && !runs_detached {
        return None;
    }
    let has_only_harmless_options = arguments.iter().all(|argument| {
        let option = argument.split('=').next().unwrap_or_default();
        !argument.starts_with('-') || HARMLESS_OPTIONS.contains(&option)
    });
    let names: Vec<String> = words.map(str::to_owned).collect();
    let only_starts_names = is_start && has_only_harmless_options && !names.is_empty();
    Some(Trigger {
        category: family.category,
        starts: only_starts_names.then_some(names),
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
            assert_eq!(
                triggers(line),
                [Trigger {
                    category: Category::ProcessKill,
                    starts: None
                }],
                "{line}"
            );
        }
    }

    #[test]
    fn a_mention_or_a_read_only_command_does_not_trigger() {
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
        let starts = |line| {
            triggers(line)
                .pop()
                .unwrap()
                .starts
                .map(|names| names.join(" "))
        };
        assert_eq!(
            starts("docker compose -f a.yml up -d web db 2>&1").as_deref(),
            Some("web db")
        );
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
    fn no_command_line_causes_a_panic() {
        let pieces = [
            "$(", ")", "(", "`", "'", "\"", "\\", "<<", "E", "\n", " ", "|", "&", "sh ", "-c ",
            "eval ", "kill", "é", "$", "<", "=", "sudo ", "-u",
        ];
        let mut random = fastrand::Rng::with_seed(9);
        for _ in 0..50_000 {
            let line: String = (0..12)
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            triggers(&line);
        }
        assert_eq!(
            triggers(&format!("{}kill 1", "$( ".repeat(50_000))).len(),
            1
        );
    }
}
