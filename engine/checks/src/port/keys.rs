//! What a port claim can say.

use std::net::IpAddr;

use truth_observe::host::Transport;

use crate::claim::values::serde_key_value;
use crate::claim::{About, Declaration, Keys, List, Setting};
use crate::resource::Expected;

pub const ABOUT: About = About {
    table: "Ports of this host, by number",
    keys: &[
        ("listening", "false: nothing may listen on it"),
        ("protocol", "\"tcp\", the default, or \"udp\""),
        ("address", "Every listener is on one of these addresses"),
        ("process", "The name of the process that listens"),
    ],
};

serde_key_value!(Transport);

#[derive(Clone, Copy, PartialEq)]
pub enum Family {
    Any,
    Ipv4,
    Ipv6,
}

/// Its one attribute is `addresses`.
pub struct PortClaim {
    pub(super) expected: Expected,
    pub(super) number: u16,
    pub(super) transport: Transport,
    pub(super) family: Family,
    pub(super) addresses: Option<List<IpAddr>>,
    pub(super) process: Option<Setting<String>>,
}

impl PortClaim {
    pub fn new(expected: Expected, number: u16, transport: Transport, family: Family) -> Self {
        Self {
            expected,
            number,
            transport,
            family,
            addresses: None,
            process: None,
        }
    }
}

pub fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<PortClaim> {
    let expected = Expected::read(keys, declaration, "listening", &ABOUT.keys[2..]);
    let transport = keys.plain("protocol").unwrap_or(Transport::Tcp);
    let addresses = keys.non_empty_list("address");
    let process = keys.take("process");
    let Ok(number @ 1..) = expected.name.get().trim().parse() else {
        let message = format!("`{}` is not a port from 1 to 65535", expected.name);
        keys.invalid(
            expected.name.span,
            message,
            "write it as `5432 = true`, `53 = { protocol = \"udp\" }` or `db = { subject = \"5432\" }`",
        );
        return None;
    };
    Some(PortClaim {
        addresses,
        process,
        ..PortClaim::new(expected, number, transport, Family::Any)
    })
}
