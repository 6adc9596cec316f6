//! The listening sockets, from the kernel's `sock_diag` interface.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::AsRawFd;

use nix::libc;
use nix::sys::socket::{
    AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket,
};

use crate::observe::process::{Listener, Transport};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const HEADER: usize = 16;

/// `TCP_LISTEN`; a UDP socket that waits for anyone is in `TCP_CLOSE`.
pub fn listening_state(transport: Transport) -> u8 {
    if transport == Transport::Tcp { 10 } else { 7 }
}

pub fn listeners(transport: Transport) -> io::Result<Vec<Listener>> {
    let socket = socket(
        AddressFamily::Netlink,
        SockType::Datagram,
        SockFlag::SOCK_CLOEXEC,
        SockProtocol::NetlinkSockDiag,
    )?;
    let mut found = Vec::new();
    let mut buffer = vec![0; 32 << 10];
    for family in [libc::AF_INET, libc::AF_INET6] {
        send(
            socket.as_raw_fd(),
            &request(family as u8, transport),
            MsgFlags::empty(),
        )?;
        loop {
            let length = recv(socket.as_raw_fd(), &mut buffer, MsgFlags::empty())?;
            if read_messages(&buffer[..length], &mut found).ok_or(io::ErrorKind::Unsupported)? {
                break;
            }
        }
    }
    Ok(found)
}

/// An `nlmsghdr` and an `inet_diag_req_v2`.
fn request(family: u8, transport: Transport) -> [u8; 72] {
    let mut bytes = [0; 72];
    bytes[0..4].copy_from_slice(&72_u32.to_ne_bytes());
    bytes[4..6].copy_from_slice(&SOCK_DIAG_BY_FAMILY.to_ne_bytes());
    bytes[6..8].copy_from_slice(&((libc::NLM_F_REQUEST | libc::NLM_F_DUMP) as u16).to_ne_bytes());
    bytes[16] = family;
    bytes[17] = if transport == Transport::Tcp {
        libc::IPPROTO_TCP
    } else {
        libc::IPPROTO_UDP
    } as u8;
    bytes[20..24].copy_from_slice(&(1_u32 << listening_state(transport)).to_ne_bytes());
    bytes
}

fn field<const N: usize>(bytes: &[u8], at: usize) -> Option<[u8; N]> {
    bytes.get(at..)?.first_chunk().copied()
}

/// Whether the dump has ended; nothing if the kernel refused it.
fn read_messages(mut bytes: &[u8], found: &mut Vec<Listener>) -> Option<bool> {
    while !bytes.is_empty() {
        let length = u32::from_ne_bytes(field(bytes, 0)?) as usize;
        let body = bytes.get(HEADER..length)?;
        match u16::from_ne_bytes(field(bytes, 4)?) {
            SOCK_DIAG_BY_FAMILY => found.push(listener(body)?),
            kind => {
                return (i32::from(kind) == libc::NLMSG_DONE && field(body, 0) == Some([0; 4]))
                    .then_some(true);
            }
        }
        bytes = bytes.get(length.next_multiple_of(4)..).unwrap_or_default();
    }
    Some(false)
}

/// An `inet_diag_msg`.
fn listener(body: &[u8]) -> Option<Listener> {
    let is_v4 = i32::from(*body.first()?) == libc::AF_INET;
    let ip = if is_v4 {
        IpAddr::from(field::<4>(body, 8)?)
    } else {
        IpAddr::from(field::<16>(body, 8)?)
    };
    Some(Listener {
        address: SocketAddr::new(ip, u16::from_be_bytes(field(body, 4)?)),
        uid: u32::from_ne_bytes(field(body, 64)?),
        inode: u32::from_ne_bytes(field(body, 68)?).into(),
    })
}
