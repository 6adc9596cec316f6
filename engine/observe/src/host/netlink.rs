//! The listening sockets, from the kernel's `sock_diag` interface.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::AsRawFd;

use nix::libc;
use nix::sys::socket::{
    AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket,
};

use super::process::{Listener, Transport};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const TCP_CLOSE: u8 = 7;
const TCP_LISTEN: u8 = 10;
const HEADER_LENGTH: usize = 16;
const REQUEST_LENGTH: usize = 72;
const BUFFER_LENGTH: usize = 32 << 10;

/// How far the kernel has come with its list of sockets.
enum Dump {
    Continues,
    Done,
}

/// The state of a socket that waits for any peer. The kernel uses TCP's states for UDP too.
pub fn listening_state(transport: Transport) -> u8 {
    match transport {
        Transport::Tcp => TCP_LISTEN,
        Transport::Udp => TCP_CLOSE,
    }
}

pub fn listeners(transport: Transport) -> io::Result<Vec<Listener>> {
    let socket = socket(
        AddressFamily::Netlink,
        SockType::Datagram,
        SockFlag::SOCK_CLOEXEC,
        SockProtocol::NetlinkSockDiag,
    )?;
    let mut listeners = Vec::new();
    let mut buffer = vec![0; BUFFER_LENGTH];
    for family in [libc::AF_INET, libc::AF_INET6] {
        let request = request(family as u8, transport);
        send(socket.as_raw_fd(), &request, MsgFlags::empty())?;
        loop {
            let length = recv(socket.as_raw_fd(), &mut buffer, MsgFlags::empty())?;
            match read_messages(&buffer[..length], &mut listeners) {
                Some(Dump::Continues) => {}
                Some(Dump::Done) => break,
                None => return Err(io::ErrorKind::Unsupported.into()),
            }
        }
    }
    Ok(listeners)
}

/// Builds an `nlmsghdr` followed by an `inet_diag_req_v2`.
fn request(family: u8, transport: Transport) -> [u8; REQUEST_LENGTH] {
    let flags = (libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16;
    let protocol = match transport {
        Transport::Tcp => libc::IPPROTO_TCP,
        Transport::Udp => libc::IPPROTO_UDP,
    };
    let states = 1_u32 << listening_state(transport);

    let mut bytes = [0; REQUEST_LENGTH];
    bytes[0..4].copy_from_slice(&(REQUEST_LENGTH as u32).to_ne_bytes());
    bytes[4..6].copy_from_slice(&SOCK_DIAG_BY_FAMILY.to_ne_bytes());
    bytes[6..8].copy_from_slice(&flags.to_ne_bytes());
    bytes[16] = family;
    bytes[17] = protocol as u8;
    bytes[20..24].copy_from_slice(&states.to_ne_bytes());
    bytes
}

/// Adds the sockets in one datagram. Returns `None` if the kernel refused the request.
fn read_messages(mut bytes: &[u8], listeners: &mut Vec<Listener>) -> Option<Dump> {
    while !bytes.is_empty() {
        let length = u32::from_ne_bytes(field(bytes, 0)?) as usize;
        let kind = u16::from_ne_bytes(field(bytes, 4)?);
        let body = bytes.get(HEADER_LENGTH..length)?;
        if kind != SOCK_DIAG_BY_FAMILY {
            let error_code = i32::from_ne_bytes(field(body, 0)?);
            let is_done = i32::from(kind) == libc::NLMSG_DONE && error_code == 0;
            return is_done.then_some(Dump::Done);
        }
        listeners.push(parse_listener(body)?);
        bytes = bytes.get(length.next_multiple_of(4)..).unwrap_or_default();
    }
    Some(Dump::Continues)
}

/// Reads an `inet_diag_msg`.
fn parse_listener(body: &[u8]) -> Option<Listener> {
    let family = i32::from(*body.first()?);
    let port = u16::from_be_bytes(field(body, 4)?);
    let ip = match family {
        libc::AF_INET => IpAddr::from(field::<4>(body, 8)?),
        _ => IpAddr::from(field::<16>(body, 8)?),
    };
    Some(Listener {
        address: SocketAddr::new(ip, port),
        uid: u32::from_ne_bytes(field(body, 64)?),
        inode: u32::from_ne_bytes(field(body, 68)?).into(),
    })
}

fn field<const N: usize>(bytes: &[u8], offset: usize) -> Option<[u8; N]> {
    bytes.get(offset..)?.first_chunk().copied()
}
