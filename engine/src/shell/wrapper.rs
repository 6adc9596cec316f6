//! What a command runs, behind the programs that only pass their line on.

use super::{SHELLS, after_options, has_short_option};
use crate::paths::file_name;

struct Wrapper {
    names: &'static [&'static str],
    /// Options whose value is the next word.
    valued: &'static [&'static str],
    /// How many words of its own follow its options.
    operands: usize,
}

const fn wrapper(
    names: &'static [&'static str],
    valued: &'static [&'static str],
    operands: usize,
) -> Wrapper {
    Wrapper {
        names,
        valued,
        operands,
    }
}

const WRAPPERS: &[Wrapper] = &[
    wrapper(
        &["sudo", "doas"],
        &["-u", "-g", "-h", "-p", "-C", "-D", "--user", "--group"],
        0,
    ),
    wrapper(&["runuser"], &["-u"], 0),
    wrapper(&["env"], &["-u", "-C", "--unset", "--chdir"], 0),
    wrapper(
        &["xargs"],
        &["-n", "-I", "-P", "-d", "-L", "-a", "-s", "-E"],
        0,
    ),
    wrapper(&["parallel"], &["-j"], 0),
    wrapper(&["timeout"], &["-s", "-k", "--signal", "--kill-after"], 1),
    wrapper(&["flock"], &["-w", "-E", "--wait", "--timeout"], 1),
    wrapper(
        &["nice", "ionice"],
        &["-c", "-n", "--adjustment", "--class", "--classdata"],
        0,
    ),
    wrapper(&["npx", "bunx"], &["-p", "--package"], 0),
    wrapper(&["systemd-cat"], &["-t", "-p"], 0),
    wrapper(
        &[
            "nohup", "setsid", "stdbuf", "time", "busybox", "pkexec", "chronic", "cronic",
            "run-one",
        ],
        &[],
        0,
    ),
];

/// The shell's own words that stand before a command.
const KEYWORDS: &[&str] = &[
    "if", "then", "elif", "else", "while", "until", "do", "!", "{", "exec", "command", "builtin",
];

pub enum Runs<'a, 'w> {
    Nothing,
    /// Another shell line, as after `bash -c`.
    Line(&'w str),
    /// A shell that reads its lines from standard input.
    Input,
    /// A shell that runs this script, with these arguments.
    Script(&'w str, &'a [&'w str]),
    /// Any other program as it is written, with its arguments.
    Program(&'w str, &'a [&'w str]),
}

pub struct Unwrapped<'a, 'w> {
    /// The programs that pass the line on, the outermost first.
    pub wrappers: Vec<&'w str>,
    pub runs: Runs<'a, 'w>,
}

pub fn unwrap<'a, 'w>(mut words: &'a [&'w str]) -> Unwrapped<'a, 'w> {
    let mut wrappers = Vec::new();
    let runs = loop {
        let [first, rest @ ..] = words else {
            break Runs::Nothing;
        };
        let name = file_name(first);
        let is_assignment = first
            .split_once('=')
            .is_some_and(|(name, _)| !name.contains('/'));
        words = match (name, rest) {
            _ if is_assignment => rest,
            ("command", ["-v" | "-V", ..]) | ("sudo", ["-l", ..]) => break Runs::Nothing,
            ("flock", [.., "-c", line])
            | ("su" | "runuser", [.., "-c", line] | ["-c", line, ..]) => {
                wrappers.push(name);
                break Runs::Line(line);
            }
            ("function", [_name, body @ ..]) => body,
            _ if KEYWORDS.contains(&name) => after_options(rest, &[]),
            _ if SHELLS.contains(&name) => break in_shell(rest),
            _ => {
                let Some(inner) = passed_on(name, rest) else {
                    break Runs::Program(first, rest);
                };
                wrappers.push(name);
                inner
            }
        };
    };
    Unwrapped { wrappers, runs }
}

/// The command that this program runs, if it is a wrapper.
fn passed_on<'a, 'w>(program: &str, arguments: &'a [&'w str]) -> Option<&'a [&'w str]> {
    match (program, arguments) {
        ("uv" | "poetry" | "pipenv", ["run", rest @ ..])
        | ("pnpm" | "npm" | "yarn" | "bundle", ["exec" | "dlx", rest @ ..]) => {
            Some(after_options(rest, &[]))
        }
        ("pnpm" | "yarn", ["pm2", ..]) => Some(arguments),
        _ => {
            let wrapper = WRAPPERS
                .iter()
                .find(|wrapper| wrapper.names.contains(&program))?;
            Some(
                after_options(arguments, wrapper.valued)
                    .get(wrapper.operands..)
                    .unwrap_or_default(),
            )
        }
    }
}

fn in_shell<'a, 'w>(arguments: &'a [&'w str]) -> Runs<'a, 'w> {
    let rest = after_options(arguments, &["-o", "-O", "-euo", "-eo"]);
    let has = |letter| has_short_option(&arguments[..arguments.len() - rest.len()], letter);
    match rest {
        // `-n` only checks the syntax.
        _ if has('n') => Runs::Nothing,
        [line, ..] if has('c') => Runs::Line(line),
        [script, rest @ ..] if !has('s') => Runs::Script(script, rest),
        _ => Runs::Input,
    }
}
