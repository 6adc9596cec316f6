//! The names that a command line goes by: its program, and the script or module that an interpreter runs.

use crate::paths;
use crate::shell::SHELLS;

struct Interpreter {
    /// Without a version at the end.
    names: &'static [&'static str],
    /// Options whose value is the next word.
    valued: &'static [&'static str],
    /// Options after which comes code, not a script.
    inline: &'static [&'static str],
    /// Options whose value names what runs.
    runs: &'static [&'static str],
    /// Words that may stand before the script.
    verbs: &'static [&'static str],
}

const PLAIN: Interpreter = Interpreter {
    names: &[],
    valued: &[],
    inline: &[],
    runs: &[],
    verbs: &[],
};
#[rustfmt::skip]
const INTERPRETERS: &[Interpreter] = &[
    Interpreter {
        names: &["python", "pypy", "pythonw"], valued: &["-X", "-W", "--check-hash-based-pycs"],
        inline: &["-c"], runs: &["-m"], ..PLAIN
    },
    Interpreter {
        names: &["node", "nodejs", "bun", "deno", "tsx", "ts-node"],
        valued: &["-r", "--require", "--import", "--loader", "--experimental-loader", "-C", "--conditions",
                  "--env-file", "--title", "--inspect-port", "--watch-path", "--config", "--preload", "--cwd"],
        inline: &["-e", "--eval", "-p", "--print", "eval"], verbs: &["run", "serve", "watch"], ..PLAIN
    },
    Interpreter {
        names: SHELLS, valued: &["-o", "+o", "-O", "--rcfile", "--init-file"], inline: &["-c", "-s"], ..PLAIN
    },
    Interpreter { names: &["ruby", "jruby"], valued: &["-I", "-r", "-C", "-E"], inline: &["-e"], ..PLAIN },
    Interpreter { names: &["perl"], valued: &["-I"], inline: &["-e", "-E"], ..PLAIN },
    Interpreter { names: &["php"], valued: &["-d", "-c", "-S", "-t"], inline: &["-r"], runs: &["-f"], ..PLAIN },
    Interpreter {
        names: &["java"], runs: &["-jar", "-m", "--module"],
        valued: &["-cp", "-classpath", "--class-path", "-p", "--module-path", "--add-modules", "--add-opens",
                  "--add-exports"], ..PLAIN
    },
    Interpreter { names: &["dotnet", "mono"], valued: &["--runtimeconfig", "--depsfile"], verbs: &["exec"], ..PLAIN },
    Interpreter { names: &["lua", "luajit", "tclsh", "rscript", "julia"], valued: &["-l"], inline: &["-e"], ..PLAIN },
];

const SCRIPT_ENDINGS: &[&str] = &[
    "py", "pyc", "pyz", "js", "mjs", "cjs", "ts", "mts", "tsx", "sh", "bash", "zsh", "rb", "pl",
    "php", "jar", "war", "dll", "exe", "lua", "tcl", "R", "jl",
];

/// The script or module in these words, if the first is an interpreter. True if it is a module.
fn script<'a>(argv: &[&'a str]) -> Option<(&'a str, bool)> {
    let program = paths::file_name(argv.first()?)
        .trim_start_matches('-')
        .to_lowercase();
    let program = program
        .trim_end_matches(".exe")
        .trim_end_matches(|char: char| char.is_ascii_digit() || char == '.');
    let interpreter = INTERPRETERS
        .iter()
        .find(|interpreter| interpreter.names.contains(&program))?;
    let mut words = argv[1..].iter().copied();
    while let Some(word) = words.next() {
        // In a cluster such as `-uc`, the last letter is the option that takes a value.
        let is_cluster = word.len() <= 5
            && word
                .strip_prefix('-')
                .is_some_and(|it| it.chars().all(char::is_alphabetic));
        let among = |options: &[&str]| {
            let ends_cluster = |option: &str| {
                is_cluster && program != "java" && option.len() == 2 && word.ends_with(&option[1..])
            };
            options
                .iter()
                .any(|option| *option == word || ends_cluster(option))
        };
        if let Some(module) = word
            .strip_prefix("-m")
            .filter(|it| program.starts_with("py") && !it.is_empty())
        {
            return Some((module, true));
        } else if word == "-" || among(interpreter.inline) {
            return None;
        } else if among(interpreter.runs) {
            return Some((words.next()?, word.ends_with('m')));
        } else if among(interpreter.valued) {
            words.next();
        } else if !word.starts_with(['-', '+', '@']) && !interpreter.verbs.contains(&word) {
            return Some((word, false));
        }
    }
    None
}

/// A file by its name, its name without a script's ending, and its path.
pub fn of_file(path: &str) -> Vec<String> {
    let name = paths::file_name(path);
    let stem = name
        .rsplit_once('.')
        .filter(|(_, ending)| SCRIPT_ENDINGS.contains(ending))
        .map(|(stem, _)| stem);
    [Some(name), stem, Some(path.trim_start_matches("./"))]
        .into_iter()
        .flatten()
        .map(str::to_owned)
        .collect()
}

/// The names of the script that these words run, the most telling first.
pub fn of_script(argv: &[&str]) -> Vec<String> {
    match script(argv) {
        Some((module, true)) => vec![module.to_owned()],
        Some((path, false)) => of_file(path),
        None => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_script_is_found_behind_the_options() {
        for (command, expected) in [
            (
                "/usr/bin/python3.11 -X utf8 -u /srv/worker.py other.py",
                Some("worker.py"),
            ),
            ("python -um jobs.worker", Some("jobs.worker")),
            ("python -mhttp.server", Some("http.server")),
            ("python -c worker", None),
            (
                "node -r dotenv/config --enable-source-maps dist/web.js",
                Some("web.js"),
            ),
            ("deno run --allow-net main.ts", Some("main.ts")),
            ("bash -lc worker", None),
            ("bash -euo pipefail run.sh", Some("run.sh")),
            ("java -Xmx1g -cp lib -jar shop.jar", Some("shop.jar")),
            ("vim worker.py", None),
        ] {
            let names = super::of_script(&command.split(' ').collect::<Vec<_>>());
            assert_eq!(names.first().map(String::as_str), expected, "{command}");
        }
    }
}
