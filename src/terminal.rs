//! Standard output and error: colour, a pipe that closes, and progress.

use std::io::{self, IsTerminal, Write};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;
use truth_engine::settings;

use crate::arguments::Color;

const QUIET_START: Duration = Duration::from_secs(1);

pub fn use_color(choice: Color) -> bool {
    let is_forced = settings::text("CLICOLOR_FORCE").is_some_and(|it| it != "0");
    let is_shown =
        io::stdout().is_terminal() && settings::text("TERM").is_none_or(|it| it != "dumb");
    match choice {
        Color::Auto => (is_forced || is_shown) && settings::text("NO_COLOR").is_none(),
        chosen => chosen == Color::Always,
    }
}

/// Prints to standard output. A reader that has gone, as `head` does, is no error and changes no verdict.
pub fn print(text: &str) -> Result<(), String> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!(
            "cannot write the report: {}",
            truth_engine::file::cause(&error)
        )),
        _ => Ok(()),
    }
}

pub fn log(line: &str) {
    // There is nowhere left to report a failure to.
    let _ = writeln!(io::stderr(), "{line}");
}

/// Runs `work`, which says what it is at. On a terminal that shows once it has taken a second.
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
    let (started, spinner, mut latest) =
        (Instant::now(), ProgressBar::new_spinner(), String::new());
    loop {
        match messages.recv_timeout(Duration::from_millis(100)) {
            Ok(message) => latest = message,
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(mpsc::RecvTimeoutError::Disconnected) => return spinner.finish_and_clear(),
        }
        if started.elapsed() >= QUIET_START {
            spinner.set_message(format!("{latest} · {} s", started.elapsed().as_secs()));
            spinner.tick();
        }
    }
}
