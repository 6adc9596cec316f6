//! A git checkout, a systemd unit and a process, as records.

use std::collections::BTreeSet;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::{Collected, Workspace};
use crate::finding::Plane;
use crate::observe::git::git;
use crate::observe::process::Transport;
use crate::observe::supervisor::systemd;
use crate::observe::{Blind, child, files};
use crate::snapshot::{Record, Snapshot};
use crate::{file, paths, platform};

#[rustfmt::skip]
const UNIT_PROPERTIES: [(&str, &str); 9] = [
    ("Id", "id"), ("LoadState", "load_state"), ("ActiveState", "active_state"), ("SubState", "sub_state"),
    ("UnitFileState", "unit_file_state"), ("Type", "type"), ("User", "user"), ("Restart", "restart"),
    ("NeedDaemonReload", "needs_reload"),
];

fn why(blind: Blind) -> String {
    blind.to_string()
}

pub fn repository(workspace: &Workspace) -> Collected {
    let root = paths::git_root(&workspace.0).ok_or("the folder is not in a git checkout")?;
    let arguments = [
        "status",
        "--porcelain=v2",
        "-z",
        "--branch",
        "--untracked-files=all",
        "--no-renames",
    ];
    let status =
        file::decode(child::run(git(root).args(arguments)).map_err(|error| error.to_string())?);
    let header = |name: &str| {
        status
            .split('\0')
            .find_map(|line| line.strip_prefix(name))
            .filter(|value| !value.starts_with('('))
    };
    let mut changes = Map::new();
    for line in status
        .split_terminator('\0')
        .filter(|line| !line.starts_with('#'))
    {
        let fields_before_path = [("?", 1), ("1", 8), ("u", 10)]
            .iter()
            .find(|(mark, _)| line.starts_with(mark))
            .map_or(0, |it| it.1);
        let name = line
            .splitn(fields_before_path + 1, ' ')
            .last()
            .unwrap_or_default();
        let path = root.join(name);
        // A baseline would otherwise be a change to what it records.
        if paths::extension(name) == Some("json") && Snapshot::read(&path).is_ok() {
            continue;
        }
        let state = match path.read_link() {
            Ok(target) => format!("link to {}", target.display()),
            Err(_) if path.is_dir() => "changed folder".to_owned(),
            Err(_) => files::sha256_of_file(&path)
                .map_err(|blind| format!("cannot read `{name}`: {blind}"))?
                .map_or("deleted".to_owned(), |hash| format!("sha256:{hash}")),
        };
        changes.insert(name.to_owned(), state.into());
    }
    let data = json!({ "head": header("# branch.oid "), "branch": header("# branch.head "), "changes": changes });
    Ok(vec![Record::new(
        Plane::Live,
        "git.repository",
        "git",
        "status",
        data,
    )])
}

pub fn unit(name: &str) -> Collected {
    let wanted: Vec<_> = UNIT_PROPERTIES
        .iter()
        .map(|(theirs, _)| *theirs)
        .chain(["FragmentPath", "DropInPaths"])
        .collect();
    let shown = systemd::properties(name, &wanted.join(","))?;
    let mut data: Value = UNIT_PROPERTIES
        .iter()
        .map(|(theirs, key)| (*key, json!(shown.get(*theirs))))
        .collect();
    // Its command line and variables may hold secrets; the hashes of its files show a change to them.
    let files = ["FragmentPath", "DropInPaths"]
        .iter()
        .filter_map(|key| shown.get(*key))
        .flat_map(|paths| paths.split_whitespace());
    let hash = |path: &str| {
        let hash = files::sha256_of_file(Path::new(path)).map_err(why)?;
        Ok((
            path.to_owned(),
            json!(hash.map(|hash| format!("sha256:{hash}"))),
        ))
    };
    data["files"] = files.map(hash).collect::<Result<Value, String>>()?;
    Ok(vec![Record::new(
        Plane::Live,
        "systemd.unit",
        "systemd",
        "show",
        data,
    )])
}

pub fn process(pid: u32, workspace: &Workspace) -> Collected {
    let table = platform::processes().map_err(why)?;
    let process = table
        .get(pid)
        .ok_or_else(|| format!("there is no process {pid}"))?;
    let (sockets, listeners) = (
        platform::socket_inodes(pid).map_err(why)?,
        platform::listeners(Transport::Tcp).map_err(why)?,
    );
    let ports: BTreeSet<_> = listeners
        .iter()
        .filter(|it| sockets.contains(&it.inode))
        .map(|it| it.address.port())
        .collect();
    let variables: BTreeSet<_> = platform::environment(pid)
        .map_err(why)?
        .into_keys()
        .collect();
    let command = process
        .command
        .expose()
        .replace(&paths::with_slashes(&workspace.0), ".");
    let data = json!({
        "name": process.name(),
        "executable": process.executable.as_ref().map(|path| workspace.name(Path::new(path))),
        "command": super::digest(&command.into()),
        "user": platform::details(pid).user_or_uid(),
        "ports": ports,
        "variables": variables,
    });
    Ok(vec![Record::new(
        Plane::Live,
        "linux.process",
        "procfs",
        "read",
        data,
    )])
}
