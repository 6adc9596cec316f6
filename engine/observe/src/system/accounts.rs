//! Users and groups, as the C library finds them: in `/etc`, or in a directory such as LDAP.

pub use self::platform::{group, memberships, user};
use crate::source::Question;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Account {
    Name(String),
    Id(u32),
}

impl Account {
    /// A number is an id.
    pub fn parse(text: &str) -> Self {
        text.parse()
            .map_or_else(|_| Self::Name(text.to_owned()), Self::Id)
    }
}

impl Question for Account {
    fn describe(&self) -> String {
        match self {
            Self::Name(name) => name.clone(),
            Self::Id(id) => id.to_string(),
        }
    }
}

#[derive(Clone, Debug)]
pub struct User {
    pub name: String,
    pub uid: u32,
    pub gid: u32,
    pub home: String,
    pub shell: String,
}

#[derive(Clone, Debug)]
pub struct Group {
    pub name: String,
    pub gid: u32,
}

#[cfg(target_os = "linux")]
mod platform {
    use std::ffi::CString;

    use nix::errno::Errno;
    use nix::unistd;

    use super::{Account, Group, User};
    use crate::observed::ObserveError;

    /// Some sources of accounts give an error for a name that they do not have.
    fn found<T>(lookup: nix::Result<Option<T>>) -> Result<Option<T>, ObserveError> {
        match lookup {
            Err(Errno::ENOENT | Errno::ESRCH) => Ok(None),
            other => other.map_err(|errno| ObserveError::of_host(errno.into())),
        }
    }

    pub fn user(account: &Account) -> Result<Option<User>, ObserveError> {
        let user = found(match account {
            Account::Name(name) => unistd::User::from_name(name),
            Account::Id(uid) => unistd::User::from_uid((*uid).into()),
        })?;
        Ok(user.map(|user| User {
            name: user.name,
            uid: user.uid.as_raw(),
            gid: user.gid.as_raw(),
            home: user.dir.display().to_string(),
            shell: user.shell.display().to_string(),
        }))
    }

    pub fn group(account: &Account) -> Result<Option<Group>, ObserveError> {
        let group = found(match account {
            Account::Name(name) => unistd::Group::from_name(name),
            Account::Id(gid) => unistd::Group::from_gid((*gid).into()),
        })?;
        Ok(group.map(|group| Group {
            name: group.name,
            gid: group.gid.as_raw(),
        }))
    }

    pub fn memberships(name: &str) -> Result<Vec<String>, ObserveError> {
        let (Some(user), Ok(c_name)) = (user(&Account::Name(name.to_owned()))?, CString::new(name))
        else {
            return Ok(Vec::new());
        };
        let gids = found(unistd::getgrouplist(&c_name, user.gid.into()).map(Some))?;
        let mut names = Vec::new();
        for gid in gids.into_iter().flatten() {
            names.push(
                group(&Account::Id(gid.as_raw()))?.map_or(gid.to_string(), |group| group.name),
            );
        }
        names.sort();
        names.dedup();
        Ok(names)
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use super::{Account, Group, User};
    use crate::observed::ObserveError;

    fn unsupported<T>() -> Result<T, ObserveError> {
        Err(ObserveError::unavailable(
            "users and groups are read only on Linux",
        ))
    }

    pub fn user(_: &Account) -> Result<Option<User>, ObserveError> {
        unsupported()
    }

    pub fn group(_: &Account) -> Result<Option<Group>, ObserveError> {
        unsupported()
    }

    pub fn memberships(_: &str) -> Result<Vec<String>, ObserveError> {
        unsupported()
    }
}
