//! What makes Debian's cron pass over a file. It says so only in its log, or not at all.

use std::collections::HashMap;
use std::io::{self, ErrorKind};
use std::path::Path;
use std::process::Command;

use truth_syntax::crontab::{self, CronJob, Fault};

use crate::os::{self, Ownership, child};

const ROOT: u32 = 0;

#[derive(Clone)]
pub struct Refusal {
    /// Worded to stand after a colon.
    pub why: String,
    pub remedy: String,
}

fn refusal(why: impl Into<String>, remedy: impl Into<String>) -> Option<Refusal> {
    Some(Refusal {
        why: why.into(),
        remedy: remedy.into(),
    })
}

pub struct DebianCron {
    /// The id of each user that has been looked up. `None` if there is no such user.
    uids: HashMap<String, Option<u32>>,
}

impl DebianCron {
    pub fn if_installed() -> Option<Self> {
        let is_installed = ["/etc/debian_version", "/usr/sbin/cron"]
            .iter()
            .all(|path| Path::new(path).exists());
        is_installed.then(|| Self {
            uids: HashMap::from([("root".to_owned(), Some(ROOT))]),
        })
    }

    /// For a script in a folder such as `/etc/cron.daily`.
    pub fn refusal_of_script(path: &Path) -> io::Result<Option<Refusal>> {
        if ownership(path)?.mode & 0o111 == 0 {
            return Ok(refusal(
                "it is not executable",
                format!("run `chmod +x {}`", path.display()),
            ));
        }
        Ok(refusal_of_name(path))
    }

    /// `owner` is `None` for a system table.
    pub fn refusal_of_table(
        &mut self,
        path: &Path,
        text: &str,
        owner: Option<&str>,
        jobs: &[CronJob],
    ) -> io::Result<Option<Refusal>> {
        for job in jobs {
            if self.uid(&job.user)?.is_none() {
                let why = format!("there is no user `{}`", job.user);
                return Ok(refusal(
                    why,
                    "name a user that exists between the schedule and the command",
                ));
            }
        }
        let of_file = match owner {
            Some(owner) => self.refusal_of_user_file(path, owner)?,
            None => refusal_of_system_file(path)?,
        };
        Ok(of_file.or_else(|| match crontab::fault_in(text, owner)? {
            Fault::BadLine(line) => refusal(
                format!("line {line} is neither a job nor a setting"),
                format!("correct {}:{line}", path.display()),
            ),
            Fault::NoLastNewline => refusal(
                "its last line does not end with a newline",
                format!("run `echo >> {}`", path.display()),
            ),
        }))
    }

    fn refusal_of_user_file(&mut self, path: &Path, owner: &str) -> io::Result<Option<Refusal>> {
        let file = ownership(path)?;
        let is_owners = file.uid == ROOT || Some(file.uid) == self.uid(owner)?;
        if file.mode == 0o600 && is_owners && file.hard_links == 1 {
            return Ok(None);
        }
        let remedy = format!("install it with `crontab -u {owner} FILE`");
        Ok(refusal(
            "it must be its user's own, with mode 600 and no second link",
            remedy,
        ))
    }

    /// `id` also knows the users of a directory service, which a static program cannot look up.
    fn uid(&mut self, user: &str) -> io::Result<Option<u32>> {
        if let Some(uid) = self.uids.get(user) {
            return Ok(*uid);
        }
        let uid = match child::run(Command::new("id").args(["-u", "--", user])) {
            Ok(output) => String::from_utf8_lossy(&output).trim().parse().ok(),
            Err(error) if error.kind() == ErrorKind::Other => None,
            Err(error) => return Err(error),
        };
        self.uids.insert(user.to_owned(), uid);
        Ok(uid)
    }
}

fn ownership(path: &Path) -> io::Result<Ownership> {
    os::ownership(&path.metadata()?).ok_or_else(|| ErrorKind::Unsupported.into())
}

fn refusal_of_name(path: &Path) -> Option<Refusal> {
    let name = path.file_name()?.to_string_lossy();
    let is_allowed = |char: char| char.is_ascii_alphanumeric() || matches!(char, '_' | '-');
    let other = name.chars().find(|char| !is_allowed(*char))?;
    refusal(
        format!("its name has a `{other}`"),
        "rename it, with only letters, digits, `_` and `-`",
    )
}

fn refusal_of_system_file(path: &Path) -> io::Result<Option<Refusal>> {
    let file = ownership(path)?;
    let link = os::ownership(&path.symlink_metadata()?).unwrap_or(file);
    let shown = path.display();
    Ok(if file.uid != ROOT {
        refusal("root does not own it", format!("run `chown root {shown}`"))
    } else if link.uid != ROOT {
        refusal(
            "root does not own the link",
            format!("run `chown -h root {shown}`"),
        )
    } else if file.mode & 0o022 != 0 {
        refusal(
            "others than root may write to it",
            format!("run `chmod go-w {shown}`"),
        )
    } else if file.hard_links != 1 {
        refusal("it has a second hard link", "put a copy in its place")
    } else {
        refusal_of_name(path)
    })
}
