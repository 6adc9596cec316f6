//! The one runner for child programs: a deadline, a limit on output, and nothing left behind.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use crate::{platform, words};

const OUTPUT_LIMIT: u64 = 256 << 20;
const COMPLAINT_LIMIT: u64 = 64 << 10;

/// What the program printed, if it ended well. `NotFound` means that it is not installed.
pub fn run(command: &mut Command) -> io::Result<Vec<u8>> {
    run_with(command, &[], super::TIMEOUT)
}

/// As `run`, with a short input. The input stays open, as some programs end when it closes.
pub fn run_with(command: &mut Command, input: &[u8], timeout: Duration) -> io::Result<Vec<u8>> {
    let name = command.get_program().to_string_lossy().into_owned();
    platform::own_group(command);
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child = command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()).env("LC_ALL", "C").spawn()?;
    if let Some(stdin) = &mut child.stdin {
        // A program that will not read says why on its way out.
        let _ = stdin.write_all(input);
    }
    let deadline = Instant::now() + timeout;
    let (output, complaint) = (drain(child.stdout.take(), OUTPUT_LIMIT), drain(child.stderr.take(), COMPLAINT_LIMIT));
    let output = output.recv_timeout(timeout).ok();
    let mut pause = Duration::from_micros(50);
    while output.is_some() && matches!(child.try_wait(), Ok(None)) && Instant::now() < deadline {
        std::thread::sleep(pause);
        pause = (pause * 2).min(Duration::from_millis(20));
    }
    let status = child.try_wait();
    platform::end_group(&mut child);
    child.wait()?;
    match (output, status?) {
        (Some(output), _) if output.len() as u64 >= OUTPUT_LIMIT => {
            Err(io::Error::other(format!("`{name}` printed more than the limit of {} MiB", OUTPUT_LIMIT >> 20)))
        }
        (Some(output), Some(status)) if status.success() => Ok(output),
        (Some(_), Some(status)) => {
            let complaint = complaint.recv_timeout(Duration::from_secs(1)).unwrap_or_default();
            let first = String::from_utf8_lossy(&complaint).lines().next().map(str::to_owned);
            Err(io::Error::other(format!("`{name}` failed: {}", first.unwrap_or_else(|| status.to_string()))))
        }
        _ => Err(io::Error::new(
            io::ErrorKind::TimedOut,
            format!("`{name}` gave no answer in {}", words::duration(timeout)),
        )),
    }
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
        command.args(["-c", "sleep 60 & echo $! > pid; wait"]).current_dir(&folder);
        let error = run_with(&mut command, &[], Duration::from_secs(1)).unwrap_err();
        assert_eq!(error.kind(), io::ErrorKind::TimedOut);
        let pid = std::fs::read_to_string(folder.path().join("pid")).unwrap().trim().parse().unwrap();
        let gone = (0..200).any(|_| {
            std::thread::sleep(Duration::from_millis(10));
            platform::processes().unwrap().get(pid).is_none()
        });
        assert!(gone);
    }
}
