//! Commits and their parents.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::commit::{Commit, CommitId};
use super::query::GitQuery;

/// A history of at most so many commits is compared whole.
const SHORT_HISTORY: usize = 200;
/// Of a longer one, so many of the newest commits are compared.
pub const RECENT_COMMITS: usize = 16;

pub struct Graph {
    /// It has every commit from this date on.
    pub since: i64,
    /// The head is first.
    commits: Vec<Commit>,
    parents: Vec<Vec<CommitId>>,
    positions: HashMap<CommitId, usize>,
    /// For each commit, a child that leads to the head.
    children: OnceLock<Vec<Option<usize>>>,
}

/// The commits that every reference is compared with, whenever it was written.
pub fn recent_commits(git: &GitQuery) -> Vec<Commit> {
    git.remembered_one("recent", || {
        let mut commits =
            Graph::list(git, &[&format!("--max-count={}", SHORT_HISTORY + 1)]).commits;
        if commits.len() > SHORT_HISTORY {
            commits.truncate(RECENT_COMMITS);
            git.memo().inspect(|memo| memo.note_long_history());
        }
        commits
    })
}

/// The commit, its first parent, and so on, for as far as they are read.
pub fn first_parents<'g>(git: &'g GitQuery, start: CommitId) -> impl Iterator<Item = Commit> + 'g {
    let mut next = Some(start);
    std::iter::from_fn(move || {
        let id = next.take()?;
        let (time, parent) = git.date_and_parent(id)?;
        next = parent;
        Some(Commit { time, id })
    })
}

/// The first parents of the head, at growing distances.
pub fn spread_over_history(git: &GitQuery, farthest: usize) -> Vec<Commit> {
    git.remembered_one(("spread", farthest), || {
        let line = Graph::list(
            git,
            &["--first-parent", &format!("--max-count={}", farthest + 1)],
        )
        .commits;
        let steps = std::iter::successors(Some(2 * RECENT_COMMITS), |step| Some(2 * step));
        steps.map_while(|step| line.get(step).copied()).collect()
    })
}

impl Graph {
    pub fn read(git: &GitQuery, since: i64) -> Self {
        Self {
            since,
            ..Self::list(git, &[&format!("--max-age={}", since.max(0))])
        }
    }

    fn list(git: &GitQuery, limits: &[&str]) -> Self {
        let head = git.head().map(|head| head.id.to_string());
        let head = head.as_deref().unwrap_or_default();
        let listing = git.text(
            &[
                &["rev-list", "--timestamp", "--parents"],
                limits,
                &[head, "--"],
            ]
            .concat(),
        );
        let parse = |line: &str| {
            let mut words = line.split(' ');
            let time = words.next()?.parse().ok()?;
            let id = CommitId::parse(words.next()?)?;
            Some((
                Commit { time, id },
                words.filter_map(CommitId::parse).collect(),
            ))
        };
        let (commits, parents): (Vec<Commit>, _) = listing.lines().filter_map(parse).unzip();
        Self {
            since: i64::MAX,
            positions: commits.iter().map(|commit| commit.id).zip(0..).collect(),
            commits,
            parents,
            children: OnceLock::new(),
        }
    }

    /// The commits from this one to the head. The way follows first parents where it can, as they
    /// differ least from each other.
    pub fn way_to_head(&self, start: CommitId) -> Option<Vec<CommitId>> {
        let children = self.children.get_or_init(|| self.choose_children());
        let is_child = |parents: &Vec<CommitId>| parents.contains(&start);
        let known = self.positions.get(&start).copied();
        let first = known.or_else(|| self.parents.iter().position(is_child))?;
        let way = std::iter::successors(Some(first), |position| children[*position]);
        let before_graph = known.is_none().then_some(start);
        let way = way.map(|position| self.commits[position].id);
        Some(before_graph.into_iter().chain(way).collect())
    }

    fn choose_children(&self) -> Vec<Option<usize>> {
        let mut children = vec![None; self.commits.len()];
        let mut branch_tips = Vec::from_iter((!self.commits.is_empty()).then_some(0));
        let mut merged = Vec::new();
        loop {
            while let Some(position) = branch_tips.pop() {
                for (nth, parent) in self.parents[position].iter().enumerate() {
                    match self.positions.get(parent) {
                        Some(&parent) if children[parent].is_some() => {}
                        Some(&parent) if nth == 0 => {
                            children[parent] = Some(position);
                            branch_tips.push(parent);
                        }
                        Some(&parent) => merged.push((parent, position)),
                        None => {}
                    }
                }
            }
            // The oldest merge comes first, as it is where its commits reached this branch.
            let Some((tip, merge)) = merged.pop() else {
                return children;
            };
            if children[tip].is_none() {
                children[tip] = Some(merge);
                branch_tips.push(tip);
            }
        }
    }
}
