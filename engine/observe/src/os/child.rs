//! Runs a child program with a deadline and a limit on its output, and leaves no process behind.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

use truth_model::words;

use crate::limits::{MIB, OUTPUT_LIMIT, TIMEOUT};

const STDERR_LIMIT: u64 = 64 << 10;
const CHUNK_LENGTH: usize = 64 << 10;
const FIRST_POLL: Duration = Duration::from_micros(50);
const LONGEST_POLL: Duration = Duration::from_millis(20);
/// How long to wait for what an ended program has left in its pipes.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(1);

pub enum Input {
    None,
    /// The input closes after these bytes.
    Closed(Vec<u8>),
    /// The input stays open after these bytes, for a program that would exit when it closes.
    Open(Vec<u8>),
}

/// When a program is given up on.
#[derive(Clone, Copy)]
pub enum Patience {
    /// When it has run for this long.
    Total(Duration),
    /// When it has printed nothing for this long. This is for work that grows with the project.
    Silence(Duration),
}

pub struct Captured {
    /// What the program printed before it exited or was ended.
    pub output: Vec<u8>,
    pub failure: Option<io::Error>,
    /// Its standard error, if it exited with a failure.
    pub complaints: String,
}

/// What the program printed, if it succeeded. `NotFound` means that it is not installed.
pub fn run(command: &mut Command) -> io::Result<Vec<u8>> {
    run_with(command, Input::None, Patience::Total(TIMEOUT))
}

pub fn run_with(command: &mut Command, input: Input, patience: Patience) -> io::Result<Vec<u8>> {
    let captured = capture(command, input, patience)?;
    match captured.failure {
        Some(failure) => Err(failure),
        None => Ok(captured.output),
    }
}

/// As `run_with`, and keeps the output of a program that fails.
pub fn capture(command: &mut Command, input: Input, patience: Patience) -> io::Result<Captured> {
    let name = command.get_program().to_string_lossy().into_owned();
    let mut child = spawn(command, input)?;
    let (Patience::Total(timeout) | Patience::Silence(timeout)) = patience;
    let mut deadline = Instant::now() + timeout;
    let stdout = read_in_background(child.stdout.take(), OUTPUT_LIMIT);
    let stderr = read_in_background(child.stderr.take(), STDERR_LIMIT);

    let mut output = Vec::new();
    let has_output_ended = loop {
        match stdout.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
            Ok(chunk) => output.extend(chunk),
            Err(error) => break error == RecvTimeoutError::Disconnected,
        }
        if let Patience::Silence(timeout) = patience {
            deadline = Instant::now() + timeout;
        }
    };
    let status = wait_until(&mut child, deadline);
    super::end_group(&mut child);
    child.wait()?;

    let mut complaints = String::new();
    let failure = match status?.filter(|_| has_output_ended) {
        _ if output.len() as u64 >= OUTPUT_LIMIT => {
            let limit = OUTPUT_LIMIT / MIB;
            let message = format!("`{name}` printed more than the limit of {limit} MiB");
            Some(io::Error::new(io::ErrorKind::FileTooLarge, message))
        }
        Some(status) if status.success() => None,
        Some(status) => {
            complaints = String::from_utf8_lossy(&drain(&stderr)).into_owned();
            let complaint = complaint(&complaints).unwrap_or_else(|| status.to_string());
            Some(io::Error::other(format!("`{name}` failed: {complaint}")))
        }
        None => {
            let message = format!("`{name}` gave no answer in {}", words::duration(timeout));
            Some(io::Error::new(io::ErrorKind::TimedOut, message))
        }
    };
    Ok(Captured {
        output,
        failure,
        complaints,
    })
}

fn spawn(command: &mut Command, input: Input) -> io::Result<Child> {
    super::own_group(command);
    let stdin = match input {
        Input::None => Stdio::null(),
        Input::Closed(_) | Input::Open(_) => Stdio::piped(),
    };
    command
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .env("LC_ALL", "C");
    let mut child = command.spawn()?;
    // A failed write is ignored, because a program that will not read says why when it exits.
    match (input, child.stdin.take()) {
        (Input::Open(bytes), Some(mut stdin)) => {
            let _ = stdin.write_all(&bytes);
            child.stdin = Some(stdin);
        }
        (Input::Closed(bytes), Some(mut stdin)) => {
            std::thread::spawn(move || stdin.write_all(&bytes));
        }
        _ => {}
    }
    Ok(child)
}

/// The exit status, or `None` if the program still runs at the deadline.
fn wait_until(child: &mut Child, deadline: Instant) -> io::Result<Option<ExitStatus>> {
    let mut pause = FIRST_POLL;
    loop {
        let status = child.try_wait()?;
        if status.is_some() || Instant::now() >= deadline {
            return Ok(status);
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(LONGEST_POLL);
    }
}

fn read_in_background(pipe: Option<impl Read + Send + 'static>, limit: u64) -> Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let Some(mut pipe) = pipe.map(|pipe| pipe.take(limit)) else {
            return;
        };
        let mut chunk = vec![0; CHUNK_LENGTH];
        while let Ok(length @ 1..) = pipe.read(&mut chunk)
            && sender.send(chunk[..length].to_vec()).is_ok()
        {}
    });
    receiver
}

fn drain(pipe: &Receiver<Vec<u8>>) -> Vec<u8> {
    let chunks = std::iter::from_fn(|| pipe.recv_timeout(DRAIN_TIMEOUT).ok());
    chunks.flatten().collect()
}

/// The line that says why a program failed. Warnings may come before it.
fn complaint(text: &str) -> Option<String> {
    let fatal = text.lines().find(|line| line.starts_with("fatal:"));
    fatal.or(text.lines().next()).map(str::to_owned)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_ended_with_its_children() {
        let mut command = Command::new("sh");
        command.args(["-c", "sleep 60 & echo $!; wait"]);
        let patience = Patience::Silence(Duration::from_secs(1));
        let captured = capture(&mut command, Input::None, patience).unwrap();
        assert_eq!(captured.failure.unwrap().kind(), io::ErrorKind::TimedOut);

        // A zombie has no command line.
        let command_line = format!(
            "/proc/{}/cmdline",
            String::from_utf8_lossy(&captured.output).trim()
        );
        let has_ended = (0..200).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            std::fs::read(&command_line).unwrap_or_default().is_empty()
        });
        assert!(has_ended);
    }
}
