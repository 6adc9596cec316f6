//! The `truth` program: arguments in, an exit code out.

mod arguments;
mod command;
mod log;
mod report;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use truth::Verdict;

use self::arguments::Arguments;

fn main() -> ExitCode {
    log::start();
    // The hook runs before every command of an agent, so it skips the argument parser.
    let verdict = if std::env::args_os().skip(1).eq(["hook"]) {
        command::hook::gate()
    } else {
        // A crash is an ERROR like any other, and must not look like DRIFT or PASS.
        std::panic::catch_unwind(run_command).unwrap_or(Verdict::Error)
    };
    ExitCode::from(verdict.exit_code())
}

fn run_command() -> Verdict {
    let ending = match Arguments::try_parse() {
        Ok(arguments) => command::run(arguments),
        Err(error) => command::usage::answer(&error),
    };
    ending.unwrap_or_else(|error| {
        terminal::log(&format!("error: {}", report::plain(&error.to_string())));
        Verdict::Error
    })
}
