//! The `truth` program: arguments in, an exit code out.

mod arguments;
mod command;
mod report;
mod terminal;

use std::process::ExitCode;

use clap::Parser;
use truth_engine::report::Verdict;

fn main() -> ExitCode {
    // The hook runs before every command of an agent, so it skips the argument parser.
    if std::env::args_os().skip(1).eq(["hook"]) {
        return ExitCode::from(command::hook::gate().exit_code());
    }
    // A crash is an ERROR like any other, and must not look like DRIFT or PASS.
    let ending = std::panic::catch_unwind(|| match arguments::Arguments::try_parse() {
        Ok(arguments) => command::run(arguments),
        Err(error) => command::refuse(&error),
    });
    let verdict = ending
        .unwrap_or(Ok(Verdict::Error))
        .unwrap_or_else(|message| {
            terminal::log(&format!("error: {}", report::plain(&message)));
            Verdict::Error
        });
    ExitCode::from(verdict.exit_code())
}
