//! The one runner for child programs: a deadline, a limit on output, and nothing left behind.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::{platform, words};

const OUTPUT_LIMIT: u64 = 256 << 20;
const COMPLAINT_LIMIT: u64 = 64 << 10;

pub enum Input {
    None,
    Closed(Vec<u8>),
    /// It stays open after these bytes, as some programs end when it closes.
    Open(Vec<u8>),
}

pub struct Captured {
    /// What it printed before it ended, or was ended.
    pub output: Vec<u8>,
    pub failure: Option<io::Error>,
}

/// What the program printed, if it ended well. `NotFound` means that it is not installed.
pub fn run(command: &mut Command) -> io::Result<Vec<u8>> {
    run_with(command, Input::None, super::TIMEOUT)
}

pub fn run_with(command: &mut Command, input: Input, timeout: Duration) -> io::Result<Vec<u8>> {
    capture(command, input, timeout)
        .and_then(|captured| captured.failure.map_or(Ok(captured.output), Err))
}

pub fn capture(command: &mut Command, input: Input, timeout: Duration) -> io::Result<Captured> {
    let name = command.get_program().to_string_lossy().into_owned();
    platform::own_group(command);
    let stdin = if matches!(input, Input::None) {
        Stdio::null()
    } else {
        Stdio::piped()
    };
    let mut child = command
        .stdin(stdin)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .env("LC_ALL", "C")
        .spawn()?;
    // A program that will not read says why on its way out, so a failed write is passed over.
    match input {
        Input::None => {}
        Input::Open(bytes) => drop(child.stdin.as_mut().map(|stdin| stdin.write_all(&bytes))),
        Input::Closed(bytes) => drop(
            child
                .stdin
                .take()
                .map(|mut stdin| std::thread::spawn(move || stdin.write_all(&bytes))),
        ),
    }
    let deadline = Instant::now() + timeout;
    let (printed, complaint) = (
        drain(child.stdout.take(), OUTPUT_LIMIT),
        drain(child.stderr.take(), COMPLAINT_LIMIT),
    );
    let whole = printed.recv_timeout(timeout).ok();
    let mut pause = Duration::from_micros(50);
    while matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(20));
    }
    let status = child.try_wait();
    platform::end_group(&mut child);
    child.wait()?;
    let rest = |pipe: &mpsc::Receiver<Vec<u8>>| {
        pipe.recv_timeout(Duration::from_secs(1))
            .unwrap_or_default()
    };
    let failure = match (&whole, status?) {
        (Some(output), _) if output.len() as u64 >= OUTPUT_LIMIT => {
            Some(io::Error::other(format!(
                "`{name}` printed more than the limit of {} MiB",
                OUTPUT_LIMIT >> 20
            )))
        }
        (Some(_), Some(status)) if status.success() => None,
        (Some(_), Some(status)) => {
            let first = String::from_utf8_lossy(&rest(&complaint))
                .lines()
                .next()
                .map(str::to_owned);
            Some(io::Error::other(format!(
                "`{name}` failed: {}",
                first.unwrap_or_else(|| status.to_string())
            )))
        }
        _ => Some(io::Error::new(
            io::ErrorKind::TimedOut,
            format!("`{name}` gave no answer in {}", words::duration(timeout)),
        )),
    };
    Ok(Captured {
        output: whole.unwrap_or_else(|| rest(&printed)),
        failure,
    })
}

fn drain(pipe: Option<impl Read + Send + 'static>, limit: u64) -> mpsc::Receiver<Vec<u8>> {
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe?.take(limit).read_to_end(&mut bytes).ok()?;
        sender.send(bytes).ok()
    });
    receiver
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_program_that_hangs_is_ended_with_its_children() {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("sh");
        command
            .args(["-c", "sleep 60 & echo $! > pid; wait"])
            .current_dir(&folder);
        let error = run_with(&mut command, Input::None, Duration::from_secs(1)).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
        let pid = std::fs::read_to_string(folder.path().join("pid"))
            .unwrap()
            .trim()
            .parse()
            .unwrap();
        let gone = (0..200).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            platform::processes().unwrap().get(pid).is_none()
        });
        assert!(gone);
    }
}
