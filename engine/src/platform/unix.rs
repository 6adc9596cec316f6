//! Local sockets and process groups on Unix.

use std::io;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;

use super::Stream;

pub fn connect_local(path: &Path, timeout: Duration) -> io::Result<Box<dyn Stream>> {
    let stream = UnixStream::connect(path)?;
    stream.set_read_timeout(Some(timeout))?;
    stream.set_write_timeout(Some(timeout))?;
    Ok(Box::new(stream))
}

/// Makes the child a group that can be ended whole. On Linux it also dies with the thread that starts it.
pub fn own_group(command: &mut Command) {
    command.process_group(0);
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: between fork and exec the closure makes one system call, and neither allocates nor locks.
    unsafe {
        command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?));
    }
}

/// Adds a process to the child's group that ends the group when `truth` ends, even by `kill -9`: its input closes then.
/// Without a shell there is none.
pub fn guard_group(child: &Child) -> Option<Child> {
    let mut guard = Command::new("/bin/sh");
    guard
        .args(["-c", "read _; kill -9 0"])
        .process_group(child.id().cast_signed());
    guard
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()
}

pub fn end_group(child: &mut Child) {
    // It fails only where the group has ended by itself.
    let _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
}

pub fn end_process(pid: u32) {
    // It fails only where the process has ended by itself.
    let _ = nix::sys::signal::kill(Pid::from_raw(pid.cast_signed()), Signal::SIGKILL);
}
