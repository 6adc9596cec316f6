//! Whose a file is, by its path: the project's own, a test's, a sample's, vendored or generated.
//!
//! Another checkout inside the project needs no row here, because it is never listed.

use crate::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Own,
    Test,
    /// Shows what a user's project may look like.
    Sample,
    /// Data that tests read or write.
    Fixture,
    Generated,
    Vendored,
}

/// Folders by name, in lower case and without any `_` around the name.
#[rustfmt::skip]
const FOLDERS: &[(Origin, &[&str])] = &[
    (Origin::Test, &["test", "tests", "spec", "e2e", "evals"]),
    (Origin::Sample, &[
        "example", "examples", "demo", "demos", "sample", "samples", "starters", "template",
        "templates", "playground", "cookbook",
    ]),
    (Origin::Fixture, &[
        "fixture", "fixtures", "testdata", "test_data", "test-data", "snapshots", "golden",
    ]),
    (Origin::Generated, &["dist", "generated"]),
    (Origin::Vendored, &["vendor", "third_party", "third-party", "node_modules", ".yarn"]),
];

/// Files by a word in their name, as in `cart.test.ts` and `cart.pb.go`.
const FILES: &[(Origin, &[&str])] = &[
    (Origin::Test, &["test", "tests", "spec", "conftest"]),
    (Origin::Generated, &["min", "gen", "generated", "pb", "pb2"]),
];

impl Origin {
    pub fn of(path: &str) -> Self {
        Self::seen_from("", path)
    }

    /// Only the folders that `folder` is not in count. So to a sample's own README, the sample's
    /// files are the project's.
    pub fn seen_from(folder: &str, path: &str) -> Self {
        let mut own_folders = folder.split('/');
        let folders = paths::parent(path).split('/');
        let folders = folders.skip_while(|name| own_folders.next() == Some(name));
        let by_folder = folders.filter_map(|name| origin_in(FOLDERS, name.trim_matches('_')));
        let words = paths::file_name(path).split(['.', '_', '-']);
        let by_name = words.filter_map(|word| origin_in(FILES, word));
        by_folder
            .chain(by_name)
            .max_by_key(|origin| *origin as u8)
            .unwrap_or(Self::Own)
    }
}

fn origin_in(table: &[(Origin, &[&str])], name: &str) -> Option<Origin> {
    let has_name = |names: &[&str]| names.iter().any(|known| known.eq_ignore_ascii_case(name));
    let (origin, _) = table.iter().find(|(_, names)| has_name(names))?;
    Some(*origin)
}

#[cfg(test)]
mod tests {
    use super::Origin::{self, *};

    #[test]
    fn the_most_foreign_folder_or_name_decides() {
        for (folder, path, expected) in [
            ("", "src/cart.ts", Own),
            ("", "src/latest.ts", Own),
            ("", "src/cart.test.ts", Test),
            ("", "src/__tests__/cart.ts", Test),
            ("", "tests/fixtures/app/src/cart.ts", Fixture),
            ("", "vendor/lib/examples/a.go", Vendored),
            ("", "api/cart.pb.go", Generated),
            ("docs", "examples/shop/cart.ts", Sample),
            ("examples/shop", "examples/shop/cart.ts", Own),
        ] {
            assert_eq!(Origin::seen_from(folder, path), expected, "{path}");
        }
    }
}
