//! Claims that a file system is mounted at a path, and has room.

use std::fmt;
use std::path::PathBuf;

use bytesize::ByteSize;
use serde_json::{Value, json};
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_observe::Pending;
use truth_observe::system::Space;
use truth_syntax::document::{Mismatch, Node};
use truth_syntax::mounts::Mount;
use truth_syntax::paths;

use crate::claim::{About, Context, Declaration, KeyValue, Keys, Kind, Setting};
use crate::resource::{Expected, Property, Resource, Stop, Wording, or_unseen, seen};

const ABOUT: About = About {
    table: "Mounted file systems, by their mount point",
    keys: &[
        ("exists", "false: nothing may be mounted there"),
        ("filesystem", "Its type, such as \"ext4\""),
        (
            "options",
            "Options that it has, among others, such as \"noexec\"",
        ),
        (
            "min_free",
            "The least free space, such as \"10%\" or \"5GB\"",
        ),
    ],
};

pub fn kind() -> Kind {
    Kind::new("mount", &ABOUT, read)
}

/// Its attributes are `filesystem`, `source`, `usage`, `mount options`, `file system options`, and
/// `options`, which are those of both.
pub struct MountClaim {
    expected: Expected,
    point: PathBuf,
    min_free: Option<Setting<Room>>,
}

impl MountClaim {
    pub fn new(expected: Expected, folder: &std::path::Path) -> Self {
        Self {
            point: paths::resolve(folder, expected.name.get()),
            expected,
            min_free: None,
        }
    }
}

fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<MountClaim> {
    let mut expected = Expected::read(keys, declaration, "exists", &ABOUT.keys[1..]);
    expected.read_equal::<String>(keys, "filesystem");
    expected.read_included(keys, "options");
    Some(MountClaim {
        min_free: keys.take("min_free"),
        ..MountClaim::new(expected, &declaration.scope.folder)
    })
}

enum Room {
    Percent(f64),
    Bytes(ByteSize),
}

impl KeyValue for Room {
    fn read(node: &Node) -> Result<Self, Mismatch> {
        let text: String = node.read()?;
        let room = match text.strip_suffix('%') {
            Some(number) => number
                .trim()
                .parse()
                .ok()
                .filter(|share| (0.0..=100.0).contains(share))
                .map(Self::Percent),
            // A bare `10` could be either.
            None if text.ends_with(char::is_alphabetic) => text.parse().ok().map(Self::Bytes),
            None => None,
        };
        room.ok_or_else(|| node.mismatch("a share or a size, such as \"10%\" or \"5GB\""))
    }
}

impl fmt::Display for Room {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Percent(share) => write!(f, "{share}%"),
            Self::Bytes(size) => size.fmt(f),
        }
    }
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

impl Resource for MountClaim {
    type Item<'a> = &'a Mount;
    const WORDING: Wording = Wording {
        kind: "mounts",
        noun: "",
        present: "is a mount point",
        absent: "is not a mount point",
        missing: Code::MountMissing,
        unexpected: Code::MountUnexpected,
        differs: Code::MountAttribute,
    };

    fn expected(&self) -> &Expected {
        &self.expected
    }

    fn find<'a>(&self, context: &Context<'a>) -> Result<Option<&'a Mount>, Stop> {
        let mounts = seen(context.system.mounts.get(&())?)?;
        let at = |point: &PathBuf| mounts.iter().rfind(|mount| mount.point == *point);
        if let Some(mount) = at(&self.point) {
            return Ok(Some(mount));
        }
        // The path may be a link to the mount point, as `/var/run` is.
        let info = seen(context.files.paths.get(&self.point)?)?;
        Ok(info.as_ref().and_then(|info| at(&info.real)))
    }

    fn property(&self, mount: &&Mount, name: &str, context: &Context) -> Result<Property, Stop> {
        Ok(match name {
            "filesystem" => Property::of(mount.filesystem.as_str()),
            "source" => Property::of(mount.source.as_str()),
            "mount options" => Property::of(mount.options.as_slice()),
            "file system options" => Property::of(mount.filesystem_options.as_slice()),
            "usage" => {
                let space = seen(context.system.space.get(&mount.point)?)?;
                Property::of(
                    percent(space.total.saturating_sub(space.free), space.total).round() as u64,
                )
            }
            _ => Property::of(effective_options(mount)),
        })
    }

    fn evidence(&self, mount: &&Mount) -> Value {
        json!({ "filesystem": mount.filesystem, "options": mount.options })
    }

    fn judge_more(&self, mount: &&Mount, context: &Context) -> Result<Vec<Finding>, Pending> {
        let Some(claimed) = &self.min_free else {
            return Ok(Vec::new());
        };
        let space = seen(context.system.space.get(&mount.point)?);
        let findings = space.map(|space| Vec::from_iter(self.judge_space(claimed, space)));
        or_unseen(findings, claimed.span, || {
            format!("the free space of {}", self.title())
        })
    }
}

/// It is read-only if either the mount or its file system is, as after a disk error.
fn effective_options(mount: &Mount) -> Vec<&str> {
    let all = mount
        .options
        .iter()
        .chain(&mount.filesystem_options)
        .map(String::as_str);
    let mut options: indexmap::IndexSet<&str> = all.collect();
    if options.contains("ro") {
        options.shift_remove("rw");
    }
    // The kernel lists only the opposites of these.
    for (option, opposite) in [("exec", "noexec"), ("suid", "nosuid"), ("dev", "nodev")] {
        options.extend((!options.contains(opposite)).then_some(option));
    }
    options.into_iter().collect()
}

impl MountClaim {
    /// As `df` does, this leaves out what is reserved for root.
    fn judge_space(&self, claimed: &Setting<Room>, space: &Space) -> Option<Finding> {
        let share = percent(
            space.available,
            space.total.saturating_sub(space.free) + space.available,
        );
        let has_room = match claimed.get() {
            Room::Percent(least) => share >= *least,
            Room::Bytes(least) => space.available >= least.as_u64(),
        };
        let free = format!("{} ({:.0}%)", ByteSize(space.available), share.floor());
        let message = format!("{} has {free} free, which is under {claimed}", self.title());
        let finding = Finding::new(Code::MountSpace, message).at(claimed.span);
        (!has_room).then(|| finding.label(format!("{free} is free")).usual_help())
    }
}
