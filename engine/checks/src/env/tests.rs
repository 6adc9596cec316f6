use std::path::Path;

use truth_model::judgement::Judgement;
use truth_model::secret::Secret;
use truth_observe::files::{PathInfo, read_env_file};
use truth_observe::{ObserveError, Observed};

use crate::testing;

const FILES: &[(&str, &str)] = &[
    (".env", "VALUE=3000\n"),
    ("empty.env", ""),
    ("broken.env", "VALUE=\"never closed\n"),
];

/// Judges a claim about `VALUE`, which the shell sets as given. Only `/project/data` exists, and
/// `/project/private` cannot be seen.
fn judge(keys: &str, in_shell: Option<&str>) -> Judgement {
    let scope = testing::scope_with_files(FILES);
    let workspace = &scope.project.workspace;
    let claim = testing::claim(&super::kind(), "VALUE", keys, &scope);
    testing::judge(&claim, &scope, |world| {
        world.host.shell.answer_with(|_| in_shell.map(Secret::new))
            || world
                .files
                .env_files
                .answer_with(|path| read_env_file(workspace, path))
            || world.files.paths.answer_with(|path| stat(path))
    })
}

fn stat(path: &Path) -> Observed<Option<PathInfo>> {
    if path.ends_with("private") {
        return Observed::Unseen(ObserveError::unavailable("permission denied"));
    }
    let info = PathInfo {
        is_only_in_git: false,
        real: path.to_owned(),
        is_folder: true,
        is_executable: None,
        modified: None,
    };
    Observed::Seen(path.ends_with("data").then_some(info))
}

#[test]
fn a_variable_is_judged_by_its_keys() {
    #[rustfmt::skip]
    let rows: &[(&str, &str, Option<&str>, &[&str])] = &[
        ("set", "", Some("3000"), &[]),
        ("not set", "", None, &["env/missing"]),
        ("blank", "", Some("  "), &["env/missing"]),
        ("optional and not set", "required = false", None, &[]),
        ("forbidden and not set", "forbidden = true", None, &[]),
        ("forbidden and blank", "forbidden = true", Some(""), &["env/forbidden"]),
        ("a placeholder hides the rest", "format = 'url'", Some("changeme"), &["env/placeholder"]),
        (
            "an optional placeholder hides none",
            "required = false\nformat = 'url'",
            Some("changeme"),
            &["env/placeholder", "env/invalid"],
        ),
        ("an allowed placeholder", "allow_placeholder = true", Some("changeme"), &[]),
        ("a claimed value is no placeholder", "one_of = ['todo', 'done']", Some("todo"), &[]),
        (
            "each requirement has its own finding",
            "format = 'port'\nmin_length = 6", Some("99999"), &["env/invalid", "env/invalid"],
        ),
        ("a path that exists", "format = 'path'", Some("data"), &[]),
        ("a path that does not exist", "format = 'path'", Some("gone"), &["env/invalid"]),
        ("a path that cannot be seen", "format = 'path'", Some("private"), &["env/undecided"]),
        ("the first hit wins", "from = ['shell', '.env']\nequals = '1'", Some("1"), &[]),
        ("a later source fills in", "from = ['shell', '.env']\nequals = '3000'", None, &[]),
        ("one of several files may be absent", "from = ['gone.env', '.env']", None, &[]),
        ("the only file may not be absent", "from = 'gone.env'", None, &["env/error"]),
        ("a malformed file", "from = 'broken.env'", None, &["env/error"]),
        ("the same value in both", "same_as = '.env'", Some("3000"), &[]),
        ("another value in each", "same_as = '.env'", Some("3001"), &["env/mismatch"]),
        ("set in only one", "same_as = 'empty.env'", Some("3000"), &["env/mismatch"]),
        ("a missing value is not also a mismatch", "same_as = '.env'", None, &["env/missing"]),
    ];
    for (name, keys, in_shell, expected) in rows {
        assert_eq!(testing::codes(&judge(keys, *in_shell)), *expected, "{name}");
    }
}

#[test]
fn no_finding_or_evidence_holds_the_value() {
    let judgement = judge(
        "format = 'int'\npattern = '^a'\nsame_as = '.env'",
        Some("hunter2"),
    );
    assert_eq!(judgement.findings.len(), 3);
    assert!(!format!("{judgement:?}").contains("hunter2"));
}
