//! The one seam between operating systems. Every `cfg` of the engine is here.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "linux")]
mod netlink;
#[cfg(any(not(target_os = "linux"), test))]
mod portable;

#[cfg(target_os = "linux")]
pub use linux::{details, environment, listeners, processes, resident_bytes, socket_inodes};
#[cfg(not(target_os = "linux"))]
pub use portable::{details, environment, listeners, processes, resident_bytes, socket_inodes};

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "windows.rs")]
mod family;

pub use family::{connect_local, end_group, end_process, guard_group, own_group};

/// Elsewhere, a container engine listens on a named pipe.
pub const HAS_UNIX_SOCKETS: bool = cfg!(unix);

/// A connection of any kind.
pub trait Stream: std::io::Read + std::io::Write + Send {}

impl<T: std::io::Read + std::io::Write + Send> Stream for T {}
