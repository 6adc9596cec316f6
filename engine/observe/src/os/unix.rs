//! Local sockets and process groups on Unix.

use std::io;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use nix::sys::signal::{Signal, kill, killpg};
use nix::unistd::Pid;

use super::Stream;

pub fn connect_local(path: &Path, timeout: Duration) -> io::Result<Box<dyn Stream>> {
    let stream = UnixStream::connect(path)?;
    stream.set_read_timeout(Some(timeout))?;
    stream.set_write_timeout(Some(timeout))?;
    Ok(Box::new(stream))
}

pub fn is_root() -> bool {
    nix::unistd::geteuid().is_root()
}

/// Puts the child in a new process group, so that it can be ended with all that it starts. On Linux
/// the child also dies with the thread that starts it.
pub fn own_group(command: &mut Command) {
    command.process_group(0);
    #[cfg(target_os = "linux")]
    #[allow(unsafe_code)]
    // SAFETY: between fork and exec, the closure makes one system call and does not allocate or
    // lock.
    unsafe {
        command.pre_exec(|| Ok(nix::sys::prctl::set_pdeathsig(Signal::SIGKILL)?));
    }
}

/// Starts a shell in the child's group that kills the group when its input closes. That happens
/// when `truth` ends, even by `kill -9`. Returns `None` on a host without a shell.
pub fn guard_group(child: &Child) -> Option<Child> {
    Command::new("/bin/sh")
        .args(["-c", "read _; kill -9 0"])
        .process_group(child.id().cast_signed())
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .ok()
}

pub fn end_group(child: &mut Child) {
    // This fails only if the group has already ended.
    let _ = killpg(Pid::from_raw(child.id().cast_signed()), Signal::SIGKILL);
}

pub fn end_process(pid: u32) {
    // This fails only if the process has already ended.
    let _ = kill(Pid::from_raw(pid.cast_signed()), Signal::SIGKILL);
}
