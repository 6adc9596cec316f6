//! Processes and sockets from `/proc`. Any process may end between two reads.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::time::{Duration, SystemTime};

use nix::time::{ClockId, clock_gettime};
use nix::unistd::{SysconfVar, Uid, User, sysconf};
use rayon::prelude::*;
use truth_model::secret::Environment;

use super::netlink;
use super::process::{
    Listener, Process, ProcessDetails, ProcessTable, Transport, parse_environment,
};
use crate::io_error;
use crate::observed::ObserveError;

const KERNEL_THREAD_FLAG: u64 = 0x0020_0000;
const DEFAULT_TICKS_PER_SECOND: u32 = 100;
/// Fewer processes than this are not worth another thread.
const PROCESSES_PER_TASK: usize = 64;
/// The cgroup hierarchies that may name a unit or a container, best first. Version 2 has no name.
const CGROUP_CONTROLLERS: [&str; 3] = ["name=systemd", "", "pids"];

/// Reads a small file in one call. `fs::read` would first ask for a size that `/proc` does not
/// know.
fn read(pid: u32, name: &str) -> io::Result<String> {
    let mut file = File::open(format!("/proc/{pid}/{name}"))?;
    let mut bytes = vec![0; 1024];
    let length = file.read(&mut bytes)?;
    if length == bytes.len() {
        file.read_to_end(&mut bytes)?;
    } else {
        bytes.truncate(length);
    }
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn processes() -> Result<ProcessTable, ObserveError> {
    let entries = fs::read_dir("/proc").and_then(|entries| entries.collect::<io::Result<Vec<_>>>());
    let entries = entries.map_err(|error| {
        ObserveError::failed(format!("cannot list /proc: {}", io_error::cause(&error)))
    })?;
    let pids: Vec<u32> = entries
        .iter()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    if !pids.contains(&std::process::id()) {
        return Err(ObserveError::failed(
            "/proc does not show this host's processes",
        ));
    }
    let clock = BootClock::read();
    let results: Vec<_> = pids
        .par_iter()
        .with_min_len(PROCESSES_PER_TASK)
        .map(|pid| process(*pid, &clock))
        .collect();
    // The mount option `hidepid` hides init along with every other user's processes.
    let mut is_partial = read(1, "stat").is_err();
    let mut processes = Vec::with_capacity(results.len());
    for result in results {
        match result {
            Ok(process) => processes.extend(process),
            Err(error) if has_ended(&error) => {}
            Err(error) if is_denied(&error) => is_partial = true,
            Err(error) => return Err(unreadable("a process", &error)),
        }
    }
    Ok(ProcessTable::new(processes, is_partial))
}

/// Whether a read failed only because its process is gone.
fn has_ended(error: &io::Error) -> bool {
    error.kind() == ErrorKind::NotFound || error.raw_os_error() == Some(nix::libc::ESRCH)
}

fn unreadable(what: &str, error: &io::Error) -> ObserveError {
    ObserveError::failed(format!(
        "cannot read {what} in /proc: {}",
        io_error::cause(error)
    ))
}

/// Turns the kernel's ticks since boot into a time.
struct BootClock {
    booted: SystemTime,
    tick: Duration,
}

impl BootClock {
    fn read() -> Self {
        let uptime = clock_gettime(ClockId::CLOCK_BOOTTIME)
            .map(Duration::from)
            .unwrap_or_default();
        let ticks_per_second = match sysconf(SysconfVar::CLK_TCK) {
            Ok(Some(ticks)) => ticks as u32,
            _ => DEFAULT_TICKS_PER_SECOND,
        };
        Self {
            booted: SystemTime::now() - uptime,
            tick: Duration::from_secs(1) / ticks_per_second,
        }
    }

    fn time_at(&self, ticks: u64) -> SystemTime {
        self.booted + self.tick.mul_f64(ticks as f64)
    }
}

/// The fields of `/proc/<pid>/stat` that are used here.
struct ProcStat<'a> {
    short_name: &'a str,
    state: &'a str,
    parent: u32,
    has_terminal: bool,
    flags: u64,
    thread_count: u64,
    start_ticks: u64,
}

impl<'a> ProcStat<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        // The name is in parentheses, and may itself hold spaces and parentheses.
        let (_pid, rest) = text.split_once('(')?;
        let (short_name, rest) = rest.rsplit_once(") ")?;
        let fields: Vec<&str> = rest.split(' ').take(20).collect();
        let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
        Some(Self {
            short_name,
            state: fields.first()?,
            parent: number(1)? as u32,
            has_terminal: number(4) != Some(0),
            flags: number(6)?,
            thread_count: number(17)?,
            start_ticks: number(19)?,
        })
    }

    fn is_kernel_thread(&self) -> bool {
        self.flags & KERNEL_THREAD_FLAG != 0
    }

    /// A process whose first thread has exited shows as a zombie while its other threads still run.
    fn has_ended(&self) -> bool {
        matches!(self.state, "Z" | "X") && self.thread_count <= 1
    }
}

fn process(pid: u32, clock: &BootClock) -> io::Result<Option<Process>> {
    let stat_text = read(pid, "stat")?;
    let is_running = |stat: &ProcStat| !stat.is_kernel_thread() && !stat.has_ended();
    let Some(stat) = ProcStat::parse(&stat_text).filter(is_running) else {
        return Ok(None);
    };
    let command_line = read(pid, "cmdline")?;
    let arguments = command_line.trim_end_matches('\0').split('\0');
    let argv: Vec<String> = arguments.map(str::to_owned).collect();
    Ok(Some(Process {
        started: Some(clock.time_at(stat.start_ticks)),
        has_terminal: stat.has_terminal,
        ..Process::new(pid, stat.parent, stat.short_name, executable(pid), &argv)
    }))
}

fn executable(pid: u32) -> Option<String> {
    let link = fs::read_link(format!("/proc/{pid}/exe")).ok()?;
    let path = link.to_string_lossy();
    Some(path.trim_end_matches(" (deleted)").to_owned())
}

pub fn details(pid: u32) -> ProcessDetails {
    let uid = effective_uid(pid);
    ProcessDetails {
        uid,
        user: uid.and_then(user_name),
        cgroup: cgroup(pid),
        folder: fs::read_link(format!("/proc/{pid}/cwd")).ok(),
        other_network: is_in_other_network(pid),
    }
}

/// Reads the line `Uid: <real> <effective> <saved> <file system>`.
fn effective_uid(pid: u32) -> Option<u32> {
    let status = read(pid, "status").ok()?;
    let uids = status.lines().find_map(|line| line.strip_prefix("Uid:"))?;
    uids.split_whitespace().nth(1)?.parse().ok()
}

fn user_name(uid: u32) -> Option<String> {
    let user = User::from_uid(Uid::from_raw(uid)).ok()??;
    Some(user.name)
}

/// Reads lines of the form `<id>:<controller>:<path>`.
fn cgroup(pid: u32) -> Option<String> {
    let text = fs::read_to_string(format!("/proc/{pid}/cgroup")).ok()?;
    let path_under = |wanted: &str| {
        text.lines().find_map(|line| {
            let (_id, rest) = line.split_once(':')?;
            let (controller, path) = rest.split_once(':')?;
            (controller == wanted && path != "/").then(|| path.to_owned())
        })
    };
    CGROUP_CONTROLLERS.into_iter().find_map(path_under)
}

fn is_in_other_network(pid: u32) -> bool {
    let Ok(namespace) = fs::read_link(format!("/proc/{pid}/ns/net")) else {
        return false;
    };
    fs::read_link("/proc/self/ns/net").ok() != Some(namespace)
}

/// How much memory this process uses.
pub fn resident_bytes() -> Option<u64> {
    let sizes = read(std::process::id(), "statm").ok()?;
    let resident_pages: u64 = sizes.split(' ').nth(1)?.parse().ok()?;
    let page_size = sysconf(SysconfVar::PAGE_SIZE).ok()??;
    Some(resident_pages * page_size as u64)
}

pub fn environment(pid: u32) -> Result<Environment, ObserveError> {
    match fs::read(format!("/proc/{pid}/environ")) {
        Ok(bytes) => {
            let text = String::from_utf8_lossy(&bytes);
            Ok(parse_environment(text.split('\0')))
        }
        Err(error) if is_denied(&error) => Err(ObserveError::closed(format!(
            "the environment of pid {pid} is closed to this user"
        ))),
        Err(_) => Err(ObserveError::failed(format!(
            "pid {pid} ended while it was read"
        ))),
    }
}

pub fn socket_inodes(pid: u32) -> Result<Vec<u64>, ObserveError> {
    let closed =
        || ObserveError::closed(format!("the sockets of pid {pid} are closed to this user"));
    let descriptors = match fs::read_dir(format!("/proc/{pid}/fd")) {
        Ok(descriptors) => descriptors,
        Err(error) if is_denied(&error) => return Err(closed()),
        Err(error) if has_ended(&error) => return Ok(Vec::new()),
        Err(error) => return Err(unreadable("a process's sockets", &error)),
    };
    let mut inodes = Vec::new();
    for descriptor in descriptors.flatten() {
        match fs::read_link(descriptor.path()) {
            Ok(target) => inodes.extend(socket_inode(&target)),
            Err(error) if is_denied(&error) => return Err(closed()),
            // The descriptor was closed after the listing.
            Err(error) if has_ended(&error) => {}
            Err(error) => return Err(unreadable("a process's sockets", &error)),
        }
    }
    Ok(inodes)
}

/// Reads `socket:[<inode>]`.
fn socket_inode(link_target: &Path) -> Option<u64> {
    let rest = link_target.to_str()?.strip_prefix("socket:[")?;
    rest.strip_suffix(']')?.parse().ok()
}

fn is_denied(error: &io::Error) -> bool {
    error.kind() == ErrorKind::PermissionDenied
}

pub fn listeners(transport: Transport) -> Result<Vec<Listener>, ObserveError> {
    // Reading `/proc/net/tcp` walks every connection, so it is only the fallback.
    let listeners = netlink::listeners(transport).or_else(|_| listeners_in_proc(transport));
    listeners.map_err(|error| {
        let cause = io_error::cause(&error);
        ObserveError::failed(format!("cannot read the socket table: {cause}"))
    })
}

fn listeners_in_proc(transport: Transport) -> io::Result<Vec<Listener>> {
    let table = format!("/proc/net/{}", transport.name());
    let ipv4 = fs::read_to_string(&table)?;
    // A kernel without IPv6 has no such table.
    let ipv6 = io_error::if_present(fs::read_to_string(format!("{table}6")))?.unwrap_or_default();
    let rows = ipv4.lines().chain(ipv6.lines());
    Ok(rows
        .filter_map(|row| parse_listener(row, transport))
        .collect())
}

/// Reads a row of a socket table, if it is about a listening socket.
fn parse_listener(row: &str, transport: Transport) -> Option<Listener> {
    let fields: Vec<&str> = row.split_whitespace().collect();
    let state = u8::from_str_radix(fields.get(3)?, 16).ok()?;
    if state != netlink::listening_state(transport) {
        return None;
    }
    let (ip, port) = fields.get(1)?.split_once(':')?;
    Some(Listener {
        address: SocketAddr::new(parse_ip(ip)?, u16::from_str_radix(port, 16).ok()?),
        uid: fields.get(7)?.parse().ok()?,
        inode: fields.get(9)?.parse().ok()?,
    })
}

/// The kernel prints an address as 32-bit words in hexadecimal, each in the host's byte order.
fn parse_ip(hex: &str) -> Option<IpAddr> {
    let mut bytes = Vec::new();
    for start in (0..hex.len()).step_by(8) {
        let word = u32::from_str_radix(hex.get(start..start + 8)?, 16).ok()?;
        bytes.extend(word.to_ne_bytes());
    }
    match <[u8; 4]>::try_from(bytes.as_slice()) {
        Ok(ipv4) => Some(ipv4.into()),
        Err(_) => <[u8; 16]>::try_from(bytes).ok().map(IpAddr::from),
    }
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, UdpSocket};

    use super::*;

    fn assert_both_tables_show(transport: Transport, address: SocketAddr) {
        let find = |table: Vec<Listener>| {
            table
                .into_iter()
                .find(|listener| listener.address == address)
                .unwrap()
        };
        let listener = find(listeners(transport).unwrap());
        assert_eq!(listener, find(listeners_in_proc(transport).unwrap()));
        let own_sockets = socket_inodes(std::process::id()).unwrap();
        assert!(own_sockets.contains(&listener.inode));
    }

    #[test]
    fn netlink_and_proc_show_the_same_listeners() {
        let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
        assert_both_tables_show(Transport::Tcp, tcp.local_addr().unwrap());
        let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
        assert_both_tables_show(Transport::Udp, udp.local_addr().unwrap());
        // Not every host has IPv6.
        if let Ok(tcp) = TcpListener::bind("[::1]:0") {
            assert_both_tables_show(Transport::Tcp, tcp.local_addr().unwrap());
        }
    }

    #[test]
    fn a_name_may_hold_parentheses_and_a_zombie_with_threads_still_runs() {
        let stat =
            ProcStat::parse("7 (a) b) Z 1 7 7 0 -1 0 0 0 0 0 0 0 0 0 20 0 2 0 500 0").unwrap();
        assert_eq!(stat.short_name, "a) b");
        assert_eq!(stat.start_ticks, 500);
        assert!(!stat.has_ended());
    }
}
