//! Child programs and local sockets, which differ between Unix and Windows.

pub mod child;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod family;

pub use self::family::{connect_local, end_group, end_process, guard_group, own_group};

/// Without Unix sockets, a container engine listens on a named pipe.
pub const HAS_UNIX_SOCKETS: bool = cfg!(unix);

/// What would let `truth` see what belongs to another user.
pub fn privilege_remedy() -> &'static str {
    if family::is_root() {
        "root is confined here: give the container SYS_PTRACE and the host's pid namespace, or run truth on the host"
    } else {
        "run truth as the user who owns it, or as root"
    }
}

/// A connection of any kind.
pub trait Stream: std::io::Read + std::io::Write + Send {}

impl<T: std::io::Read + std::io::Write + Send> Stream for T {}
