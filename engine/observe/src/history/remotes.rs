//! The repositories that a clone was made from.

use super::query::GitQuery;
use crate::observed::Partial;

#[derive(Debug, Default)]
pub struct Remotes {
    /// As in `github.com/acme/shop`, in lower case. A user's name and password are left out.
    pub repositories: Vec<String>,
    pub default_branch: Option<String>,
}

pub fn remotes(git: GitQuery) -> Partial<Remotes> {
    let listing = git.text(&["remote", "--verbose"]);
    let urls = listing
        .lines()
        .filter_map(|line| line.split_whitespace().nth(1));
    let head = git.text(&[
        "for-each-ref",
        "--format=%(symref:lstrip=3)",
        "refs/remotes/origin/HEAD",
    ]);
    git.answer(Remotes {
        repositories: urls.map(repository_of).collect(),
        default_branch: head.split_whitespace().next().map(str::to_owned),
    })
}

fn repository_of(url: &str) -> String {
    let from_host = url.rsplit(['@']).next().unwrap_or(url);
    let from_host = from_host.rsplit("://").next().unwrap_or(from_host);
    let name = from_host.trim_end_matches('/').trim_end_matches(".git");
    name.replace(':', "/").to_lowercase()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_way_to_write_a_remote_gives_one_name() {
        for url in [
            "git@github.com:Acme/shop.git",
            "https://me:secret@github.com/acme/shop/",
            "ssh://git@github.com/acme/shop",
        ] {
            assert_eq!(super::repository_of(url), "github.com/acme/shop");
        }
    }
}
