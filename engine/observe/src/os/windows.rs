//! Local sockets and process groups on Windows, which has neither.

use std::io;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

use super::Stream;

pub fn connect_local(_: &Path, _: Duration) -> io::Result<Box<dyn Stream>> {
    Err(io::Error::new(
        io::ErrorKind::Unsupported,
        "this platform has no Unix sockets",
    ))
}

pub fn is_root() -> bool {
    false
}

pub fn own_group(_: &mut Command) {}

pub fn guard_group(_: &Child) -> Option<Child> {
    None
}

pub fn end_group(child: &mut Child) {
    // This fails only if the child has already ended.
    let _ = child.kill();
}

pub fn end_process(_: u32) {}
