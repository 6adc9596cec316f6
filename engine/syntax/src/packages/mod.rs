//! The databases of installed packages, and each package manager's order of versions.

mod apk_version;
mod bounds;

use std::cmp::Ordering;

pub use self::bounds::{Bounds, Operator};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Manager {
    Dpkg,
    Rpm,
    Apk,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Package {
    pub name: String,
    pub architecture: String,
    pub version: String,
    pub state: State,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum State {
    #[default]
    Installed,
    /// Its installation or removal broke off in this state.
    Unfinished(String),
    /// At most its settings are left.
    Removed,
}

/// What `rpm -qa` is to print for each package, so that `from_rpm` can read it.
pub const RPM_FORMAT: &str = r"%{NAME} %{ARCH} %|EPOCH?{%{EPOCH}:}|%{VERSION}-%{RELEASE}\n";

pub fn from_rpm(output: &str) -> Vec<Package> {
    let package = |line: &str| {
        let mut fields = line.split(' ').map(str::to_owned);
        Some(Package {
            name: fields.next()?,
            architecture: fields.next()?,
            version: fields.next()?,
            state: State::Installed,
        })
    };
    output.lines().filter_map(package).collect()
}

pub fn from_dpkg(status_file: &str) -> Vec<Package> {
    paragraphs(status_file, |package, field, value| match field {
        "Package" => package.name = value.to_owned(),
        "Architecture" => package.architecture = value.to_owned(),
        "Version" => package.version = value.to_owned(),
        "Status" => {
            package.state = match value.rsplit(' ').next().unwrap_or_default() {
                "installed" | "triggers-awaited" | "triggers-pending" => State::Installed,
                "not-installed" | "config-files" => State::Removed,
                other => State::Unfinished(other.to_owned()),
            }
        }
        _ => {}
    })
}

pub fn from_apk(installed_file: &str) -> Vec<Package> {
    paragraphs(installed_file, |package, field, value| match field {
        "P" => package.name = value.to_owned(),
        "A" => package.architecture = value.to_owned(),
        "V" => package.version = value.to_owned(),
        _ => {}
    })
}

/// Reads `field: value` lines. An empty line ends a package.
fn paragraphs(text: &str, set: impl Fn(&mut Package, &str, &str)) -> Vec<Package> {
    let read = |paragraph: &str| {
        let mut package = Package::default();
        let own_lines = paragraph.lines().filter(|line| !line.starts_with(' '));
        for (field, value) in own_lines.filter_map(|line| line.split_once(':')) {
            set(&mut package, field, value.trim());
        }
        (!package.name.is_empty()).then_some(package)
    };
    text.split("\n\n").filter_map(read).collect()
}

impl Manager {
    pub fn name(self) -> &'static str {
        match self {
            Self::Dpkg => "dpkg",
            Self::Rpm => "rpm",
            Self::Apk => "apk",
        }
    }

    /// Returns `None` if the manager would take one of the two for no version.
    pub fn compare(self, installed: &str, bound: &str) -> Option<Ordering> {
        match self {
            Self::Dpkg => Some(deb_version::compare_versions(installed, bound)),
            // As in rpm's own dependencies, a bound with no release holds for every release.
            Self::Rpm if !bound.contains('-') => Some(rpm_version::rpm_evr_compare(
                without_revision(installed),
                bound,
            )),
            Self::Rpm => Some(rpm_version::rpm_evr_compare(installed, bound)),
            Self::Apk => apk_version::compare(installed, bound),
        }
    }

    /// Whether it is this version, which may leave out the epoch and the packager's revision.
    pub fn is_version(self, installed: &str, written: &str) -> Option<bool> {
        let installed = if written.contains(':') {
            installed
        } else {
            without_epoch(installed)
        };
        let is_equal = |installed| Some(self.compare(installed, written)?.is_eq());
        Some(is_equal(installed)? || is_equal(without_revision(installed))?)
    }
}

/// `1:9.2p1-2` is `9.2p1-2`.
pub fn without_epoch(version: &str) -> &str {
    version.split_once(':').map_or(version, |(_, rest)| rest)
}

fn without_revision(version: &str) -> &str {
    version
        .rsplit_once('-')
        .map_or(version, |(upstream, _)| upstream)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_exact_version_may_leave_out_the_epoch_and_the_revision() {
        for (written, is_it) in [
            ("1:9.2p1-2", true),
            ("9.2p1-2", true),
            ("1:9.2p1", true),
            ("9.2p1", true),
            ("9.2", false),
            ("2:9.2p1", false),
            ("9.2p1-3", false),
        ] {
            for manager in [Manager::Dpkg, Manager::Rpm] {
                assert_eq!(
                    manager.is_version("1:9.2p1-2", written),
                    Some(is_it),
                    "{written}"
                );
            }
        }
    }
}
