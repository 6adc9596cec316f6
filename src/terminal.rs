//! Standard output and error: colour, a pipe that closes, and progress.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use truth_observe::{environment, io_error};

use crate::arguments::Color;

const SPINNER_DELAY: Duration = Duration::from_secs(1);

pub fn use_color(choice: Color) -> bool {
    let is_forced = environment::setting("CLICOLOR_FORCE").is_some_and(|value| value != "0");
    let is_dumb = environment::setting("TERM").is_some_and(|term| term == "dumb");
    let supports_color = io::stdout().is_terminal() && !is_dumb;
    match choice {
        Color::Auto => (is_forced || supports_color) && environment::setting("NO_COLOR").is_none(),
        chosen => chosen == Color::Always,
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot write the report: {}", io_error::cause(.0))]
pub struct PrintError(io::Error);

/// Prints to standard output. A closed pipe, as in `truth check | head`, is not an error and does
/// not change the verdict.
pub fn print(text: &str) -> Result<(), PrintError> {
    let mut stdout = io::stdout().lock();
    let written = stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush());
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(PrintError(error)),
        _ => Ok(()),
    }
}

pub fn log(line: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Runs `work` and gives it a callback for progress messages. On a terminal, a spinner shows the
/// latest message once the work has taken a second.
pub fn with_progress<T>(wanted: bool, work: impl FnOnce(&dyn Fn(String)) -> T) -> T {
    if !wanted || !io::stderr().is_terminal() {
        return work(&|_| {});
    }
    let (sender, messages) = mpsc::channel();
    std::thread::scope(|scope| {
        scope.spawn(move || spin(&messages));
        work(&move |message| drop(sender.send(message)))
    })
}

fn spin(messages: &mpsc::Receiver<String>) {
    let started = Instant::now();
    let spinner = ProgressBar::new_spinner();
    let mut latest = String::new();
    loop {
        match messages.recv_timeout(Duration::from_millis(100)) {
            Ok(message) => latest = message,
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(mpsc::RecvTimeoutError::Disconnected) => return spinner.finish_and_clear(),
        }
        if started.elapsed() >= SPINNER_DELAY {
            spinner.set_message(format!("{latest} · {} s", started.elapsed().as_secs()));
            spinner.tick();
        }
    }
}
