//! Each of goss's resources, as a check of the kind that fits.

use truth_checks::claim::{Check, Setting};
use truth_checks::dependency::AddressClaim;
use truth_checks::dns::DnsClaim;
use truth_checks::file::FileClaim;
use truth_checks::group::GroupClaim;
use truth_checks::mount::MountClaim;
use truth_checks::package::PackageClaim;
use truth_checks::port::{Family, PortClaim};
use truth_checks::process::bare::{ShortNameClaim, UnitClaim};
use truth_checks::resource::Expected;
use truth_checks::sysctl::SysctlClaim;
use truth_checks::user::UserClaim;
use truth_observe::host::Transport;
use truth_observe::workspace::Project;

use super::entry::ResourceReader;
use super::{SECTIONS, Unsupported, http};

/// Each of goss's keys, with the kind's name for that attribute.
type Names = &'static [(&'static str, &'static str)];

#[rustfmt::skip]
const FILE: Names = &[
    ("filetype", "type"), ("mode", "mode"), ("owner", "owner"), ("uid", "uid"), ("group", "group"), ("gid", "gid"),
    ("linked-to", "target"), ("size", "size"), ("contents", "content"), ("contains", "content"), ("md5", "md5"),
    ("sha256", "sha256"), ("sha512", "sha512"),
];
#[rustfmt::skip]
const USER: Names = &[("uid", "uid"), ("gid", "gid"), ("groups", "groups"), ("home", "home"), ("shell", "shell")];
#[rustfmt::skip]
const MOUNT: Names = &[
    ("filesystem", "filesystem"), ("source", "source"), ("opts", "mount options"), ("vfs-opts", "file system options"),
    ("usage", "usage"),
];
const ADDRESS_TIMEOUT: u32 = 500;

pub struct Translated {
    pub kind: &'static str,
    pub key: String,
    pub subject: String,
    pub check: Box<dyn Check>,
}

pub fn translate(
    section: &str,
    entry: &mut ResourceReader,
    project: &Project,
) -> Result<Translated, Unsupported> {
    let folder = &project.folder;
    let subject = match section {
        "file" => entry.subject("path"),
        "port" => entry.subject("port"),
        "process" => entry.subject("comm"),
        "service" | "package" | "kernel-param" => entry.subject("name"),
        "user" => entry.subject("username"),
        "group" => entry.subject("groupname"),
        "mount" => entry.subject("mountpoint"),
        "dns" => entry.subject("resolve"),
        "addr" => entry.subject("address"),
        "http" => return http::translate(entry, project),
        "command" => {
            let help = "claim what the command would show, or keep this test in goss";
            return Err(Unsupported::new("truth runs no commands", help));
        }
        _ => {
            return Err(Unsupported::unknown(
                "truth has no such kind of claim",
                section,
                SECTIONS,
            ));
        }
    };
    let name = subject.clone();
    let (kind, check): (_, Box<dyn Check>) = match section {
        "file" => (
            "file",
            Box::new(FileClaim::new(
                entry.expected(name, "exists", FILE)?,
                folder.clone(),
            )),
        ),
        "port" => ("port", Box::new(port(name, entry)?)),
        "process" => (
            "process",
            Box::new(ShortNameClaim(entry.expected(name, "running", &[])?)),
        ),
        "service" => ("process", Box::new(service(name, entry)?)),
        "package" => (
            "package",
            Box::new(PackageClaim::new(entry.expected(
                name,
                "installed",
                &[("versions", "versions")],
            )?)),
        ),
        "user" => (
            "user",
            Box::new(UserClaim(entry.expected(name, "exists", USER)?)),
        ),
        "group" => (
            "group",
            Box::new(GroupClaim(entry.expected(
                name,
                "exists",
                &[("gid", "gid")],
            )?)),
        ),
        "mount" => (
            "mount",
            Box::new(MountClaim::new(
                entry.expected(name, "exists", MOUNT)?,
                folder,
            )),
        ),
        "kernel-param" => ("sysctl", Box::new(kernel_parameter(name, entry)?)),
        "dns" => ("dns", Box::new(dns(name, entry)?)),
        _ => ("dependency", Box::new(address(&name, entry)?)),
    };
    // A process and a service may have the same name.
    let needs_suffix = section == "service" && !entry.key.ends_with(".service");
    let key = format!(
        "{}{}",
        entry.key,
        if needs_suffix { ".service" } else { "" }
    );
    Ok(Translated {
        kind,
        key,
        subject,
        check,
    })
}

/// goss tells `tcp:80` from `tcp6:80`, and a bare `80` is the former.
fn port(name: String, entry: &mut ResourceReader) -> Result<PortClaim, Unsupported> {
    let malformed =
        || Unsupported::because("it is not written as `tcp:80`, `tcp6:80`, `udp:53` or `udp6:53`");
    let (network, number) = name.split_once(':').unwrap_or(("tcp", &name));
    let (transport, family) = match network {
        "tcp" => (Transport::Tcp, Family::Ipv4),
        "tcp6" => (Transport::Tcp, Family::Ipv6),
        "udp" => (Transport::Udp, Family::Ipv4),
        "udp6" => (Transport::Udp, Family::Ipv6),
        _ => return Err(malformed()),
    };
    let number = number.parse().map_err(|_| malformed())?;
    let expected = entry.expected(name, "listening", &[("ip", "addresses")])?;
    Ok(PortClaim::new(expected, number, transport, family))
}

fn service(name: String, entry: &mut ResourceReader) -> Result<UnitClaim, Unsupported> {
    let running = entry.switch("running")?;
    let enabled = entry.switch("enabled")?;
    if running.is_none() && enabled.is_none() {
        return Err(Unsupported::because(
            "it has neither `running` nor `enabled`",
        ));
    }
    Ok(UnitClaim {
        name,
        running,
        enabled,
    })
}

fn kernel_parameter(name: String, entry: &mut ResourceReader) -> Result<SysctlClaim, Unsupported> {
    let span = entry.node.span;
    let expected = Expected {
        name: Setting::new(name, span),
        is_present: Setting::new(true, span),
        attributes: entry.attributes(&[("value", "value")]),
    };
    SysctlClaim::new(expected)
        .ok_or_else(|| Unsupported::because("it is not the name of a kernel parameter"))
}

fn dns(name: String, entry: &mut ResourceReader) -> Result<DnsClaim, Unsupported> {
    if entry.text("server").is_some() || name.contains(':') {
        return Err(Unsupported::because(
            "truth asks only this host's resolver, and only for addresses",
        ));
    }
    // goss still takes its own former spelling.
    let presence = if entry.node.get("resolvable").is_some() {
        "resolvable"
    } else {
        "resolveable"
    };
    Ok(DnsClaim::new(entry.expected(
        name,
        presence,
        &[("addrs", "addresses")],
    )?))
}

fn address(written: &str, entry: &mut ResourceReader) -> Result<AddressClaim, Unsupported> {
    if entry.text("local-address").is_some() {
        return Err(Unsupported::because(
            "truth does not choose a `local-address`",
        ));
    }
    let address = written.strip_prefix("tcp://").unwrap_or(written);
    let claim = AddressClaim::new(
        address,
        entry.required_switch("reachable")?,
        entry.timeout(ADDRESS_TIMEOUT),
    );
    claim.ok_or_else(|| Unsupported::because("only a TCP address shows whether it is reachable"))
}
