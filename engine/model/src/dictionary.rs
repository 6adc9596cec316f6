//! A set of names in which the nearest one to a word is found quickly, however many there are.

use std::sync::OnceLock;

use indexmap::IndexSet;

use crate::words;

/// How many names on each side of a word are compared with it, in each of the two orders.
const NEIGHBOURS: usize = 25;

#[derive(Debug, Default)]
pub struct Dictionary {
    names: IndexSet<String>,
    /// A typo leaves the start or the end of a name intact. So the name sorts near the word in
    /// one of two orders: as it is written, or backwards.
    orders: OnceLock<[Order; 2]>,
}

/// Each name's sort key, with the name's position.
type Order = Vec<(String, usize)>;

fn sort_keys(word: &str) -> [String; 2] {
    let forwards = word.to_lowercase();
    let backwards = forwards.chars().rev().collect();
    [forwards, backwards]
}

impl Dictionary {
    pub fn contains(&self, name: &str) -> bool {
        self.names.contains(name)
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// The name that `word` is most likely a misspelling of.
    pub fn nearest(&self, word: &str) -> Option<&str> {
        let mut candidates = IndexSet::new();
        for (order, key) in self.orders().iter().zip(sort_keys(word)) {
            let middle = order.partition_point(|(other, _)| *other < key);
            let start = middle.saturating_sub(NEIGHBOURS);
            let near = order[start..].iter().take(2 * NEIGHBOURS);
            candidates.extend(near.map(|(_, position)| self.names[*position].as_str()));
        }
        words::nearest(word, candidates)
    }

    /// Help for a word that is not among the names.
    pub fn suggest(&self, word: &str) -> String {
        words::suggestion(self.nearest(word), self.iter())
    }

    fn orders(&self) -> &[Order; 2] {
        self.orders.get_or_init(|| {
            let mut orders = [Order::new(), Order::new()];
            for (position, name) in self.names.iter().enumerate() {
                for (order, key) in orders.iter_mut().zip(sort_keys(name)) {
                    order.push((key, position));
                }
            }
            for order in &mut orders {
                order.sort_unstable();
            }
            orders
        })
    }
}

impl FromIterator<String> for Dictionary {
    fn from_iter<I: IntoIterator<Item = String>>(names: I) -> Self {
        Self {
            names: names.into_iter().collect(),
            orders: OnceLock::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typo_at_either_end_is_found_among_thousands_of_names() {
        let others = (0..5000).map(|number| format!("task-{number}"));
        let dictionary: Dictionary = others.chain(["deploy-web".to_owned()]).collect();
        for typo in ["xeploy-web", "deploy-wbe", "DEPLOY_WEB"] {
            assert_eq!(dictionary.nearest(typo), Some("deploy-web"), "{typo}");
        }
        assert!(dictionary.suggest("zzz").ends_with("or 4972 more"));
    }
}
