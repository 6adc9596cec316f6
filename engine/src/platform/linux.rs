//! Processes and sockets from `/proc`. Any process may end between two reads, which is never an error.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::net::{IpAddr, SocketAddr};
use std::time::{Duration, SystemTime};

use nix::time::{ClockId, clock_gettime};
use nix::unistd::{SysconfVar, Uid, User, sysconf};
use rayon::prelude::*;

use crate::file;
use crate::observe::process::{
    Details, Listener, Process, ProcessTable, Transport, parse_environment,
};
use crate::observe::{Blind, Look};
use crate::secret::Environment;

const KERNEL_THREAD: u64 = 0x0020_0000;

/// `fs::read` would first ask for the size, which `/proc` does not know.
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

pub fn processes() -> Look<ProcessTable> {
    let entries = fs::read_dir("/proc")
        .map_err(|it| Blind::Failed(format!("cannot list /proc: {}", file::cause(&it))))?;
    let pids: Vec<u32> = entries
        .flatten()
        .filter_map(|entry| entry.file_name().to_str()?.parse().ok())
        .collect();
    if !pids.contains(&std::process::id()) {
        return Err(Blind::Failed(
            "/proc does not show this host's processes".to_owned(),
        ));
    }
    let uptime = clock_gettime(ClockId::CLOCK_BOOTTIME)
        .map(Duration::from)
        .unwrap_or_default();
    let boot = SystemTime::now() - uptime;
    let tick =
        Duration::from_secs(1) / sysconf(SysconfVar::CLK_TCK).ok().flatten().unwrap_or(100) as u32;
    let processes = pids
        .par_iter()
        .with_min_len(64)
        .filter_map(|pid| process(*pid, boot, tick))
        .collect();
    // `hidepid` hides init with every other user's processes.
    Ok(ProcessTable::new(processes, read(1, "stat").is_err()))
}

fn process(pid: u32, boot: SystemTime, tick: Duration) -> Option<Process> {
    let stat = read(pid, "stat").ok()?;
    let (name, fields) = stat.split_once('(')?.1.rsplit_once(") ")?;
    let fields: Vec<&str> = fields.split(' ').take(20).collect();
    let number = |index: usize| fields.get(index)?.parse::<u64>().ok();
    let (state, parent, terminal, flags, threads) =
        (fields[0], number(1)?, number(4), number(6)?, number(17)?);
    // A process whose first thread has left reads as a zombie while its other threads run.
    if flags & KERNEL_THREAD != 0 || (matches!(state, "Z" | "X") && threads <= 1) {
        return None;
    }
    let argv: Vec<_> = read(pid, "cmdline")
        .ok()?
        .trim_end_matches('\0')
        .split('\0')
        .map(str::to_owned)
        .collect();
    let executable = fs::read_link(format!("/proc/{pid}/exe")).ok();
    let executable = executable.map(|path| {
        path.to_string_lossy()
            .trim_end_matches(" (deleted)")
            .to_owned()
    });
    let mut process = Process::new(pid, parent as u32, name, executable, &argv);
    process.started = Some(boot + tick.mul_f64(number(19)? as f64));
    process.has_terminal = terminal != Some(0);
    Some(process)
}

pub fn details(pid: u32) -> Details {
    let status = read(pid, "status").unwrap_or_default();
    let effective_uid = status.lines().find_map(|line| {
        line.strip_prefix("Uid:")?
            .split_whitespace()
            .nth(1)?
            .parse()
            .ok()
    });
    let network = |process: &str| fs::read_link(format!("/proc/{process}/ns/net")).ok();
    let cgroups = fs::read_to_string(format!("/proc/{pid}/cgroup")).unwrap_or_default();
    let cgroup_of = |controller: &str| {
        let mut lines = cgroups
            .lines()
            .filter_map(|line| line.split_once(':')?.1.split_once(':'));
        lines
            .find(|(name, path)| *name == controller && *path != "/")
            .map(|(_, path)| path.to_owned())
    };
    Details {
        uid: effective_uid,
        user: effective_uid
            .and_then(|uid| User::from_uid(Uid::from_raw(uid)).ok()?)
            .map(|user| user.name),
        cgroup: cgroup_of("name=systemd")
            .or_else(|| cgroup_of(""))
            .or_else(|| cgroup_of("pids")),
        folder: fs::read_link(format!("/proc/{pid}/cwd")).ok(),
        other_network: network(&pid.to_string())
            .is_some_and(|theirs| Some(theirs) != network("self")),
    }
}

pub fn resident_bytes() -> Option<u64> {
    let pages: u64 = read(std::process::id(), "statm")
        .ok()?
        .split(' ')
        .nth(1)?
        .parse()
        .ok()?;
    Some(pages * sysconf(SysconfVar::PAGE_SIZE).ok()?? as u64)
}

pub fn environment(pid: u32) -> Look<Environment> {
    match fs::read(format!("/proc/{pid}/environ")) {
        Ok(bytes) => Ok(parse_environment(
            String::from_utf8_lossy(&bytes).split('\0'),
        )),
        Err(error) if error.kind() == ErrorKind::PermissionDenied => Err(Blind::Hidden(format!(
            "the environment of pid {pid} is closed to this user"
        ))),
        Err(_) => Err(Blind::Failed(format!("pid {pid} ended while it was read"))),
    }
}

pub fn socket_inodes(pid: u32) -> Look<Vec<u64>> {
    let hidden = || Blind::Hidden(format!("the sockets of pid {pid} are closed to this user"));
    let denied = |error: &io::Error| error.kind() == ErrorKind::PermissionDenied;
    let entries = match fs::read_dir(format!("/proc/{pid}/fd")) {
        Ok(entries) => entries,
        Err(error) => {
            return if denied(&error) {
                Err(hidden())
            } else {
                Ok(Vec::new())
            };
        }
    };
    let mut inodes = Vec::new();
    for entry in entries.flatten() {
        match fs::read_link(entry.path()) {
            Ok(link) => inodes.extend(link.to_str().and_then(|it| {
                it.strip_prefix("socket:[")?
                    .strip_suffix(']')?
                    .parse::<u64>()
                    .ok()
            })),
            Err(error) if denied(&error) => return Err(hidden()),
            Err(_) => {}
        }
    }
    Ok(inodes)
}

pub fn listeners(transport: Transport) -> Look<Vec<Listener>> {
    // `/proc/net/tcp` walks every connection, so it is only the fallback.
    super::netlink::listeners(transport)
        .or_else(|_| listeners_in_proc(transport))
        .map_err(|error| {
            Blind::Failed(format!(
                "cannot read the socket table: {}",
                file::cause(&error)
            ))
        })
}

fn listeners_in_proc(transport: Transport) -> io::Result<Vec<Listener>> {
    let table = format!("/proc/net/{}", transport.name());
    let text = fs::read_to_string(&table)? + &fs::read_to_string(table + "6").unwrap_or_default();
    let row = |line: &str| {
        let fields: Vec<&str> = line.split_whitespace().collect();
        let (address, port) = fields.get(1)?.split_once(':')?;
        let words = (0..address.len())
            .step_by(8)
            .map(|at| u32::from_str_radix(address.get(at..at + 8)?, 16).ok());
        let bytes: Vec<u8> = words
            .collect::<Option<Vec<_>>>()?
            .into_iter()
            .flat_map(u32::to_ne_bytes)
            .collect();
        let ip = <[u8; 4]>::try_from(&*bytes)
            .map(IpAddr::from)
            .or(<[u8; 16]>::try_from(&*bytes).map(IpAddr::from));
        (u8::from_str_radix(fields.get(3)?, 16).ok()? == super::netlink::listening_state(transport))
            .then_some(Listener {
                address: SocketAddr::new(ip.ok()?, u16::from_str_radix(port, 16).ok()?),
                uid: fields.get(7)?.parse().ok()?,
                inode: fields.get(9)?.parse().ok()?,
            })
    };
    Ok(text.lines().filter_map(row).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn netlink_and_proc_show_the_same_listeners() {
        let tcp =
            ["127.0.0.1:0", "[::1]:0"].map(|address| std::net::TcpListener::bind(address).ok());
        let udp = std::net::UdpSocket::bind("127.0.0.1:0").unwrap();
        let own = tcp
            .iter()
            .flatten()
            .map(|socket| (Transport::Tcp, socket.local_addr().unwrap()));
        for (transport, address) in own.chain([(Transport::Udp, udp.local_addr().unwrap())]) {
            let find =
                |table: Vec<Listener>| table.into_iter().find(|it| it.address == address).unwrap();
            let listener = find(listeners(transport).unwrap());
            assert_eq!(listener, find(listeners_in_proc(transport).unwrap()));
            assert!(
                socket_inodes(std::process::id())
                    .unwrap()
                    .contains(&listener.inode)
            );
        }
    }
}
