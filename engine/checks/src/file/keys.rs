//! What a file claim can say.

use std::fmt;
use std::path::PathBuf;

use serde_json::json;
use truth_observe::system::FileType;
use truth_syntax::document::{Mismatch, Node, Syntax};

use crate::claim::values::{Period, serde_key_value};
use crate::claim::{About, Declaration, KeyValue, Keys, Setting};
use crate::expect::{JsonExpectations, Matcher, TextExpectations};
use crate::resource::Expected;

pub const ABOUT: About = About {
    table: "Files, folders, links and sockets of this host, by path",
    keys: &[
        ("exists", "false: nothing may be at the path"),
        ("type", "What is at the path itself"),
        ("mode", "Its permissions in octal, such as \"0644\""),
        ("owner", "The name or uid of its owner"),
        ("group", "The name or gid of its group"),
        ("target", "It is a link to this path"),
        ("sha256", "The hash of its content"),
        ("contains", "Texts that it has"),
        ("not_contains", "Texts that it does not have"),
        (
            "matches",
            "Regular expressions that are found in it; `^` and `$` also stand for the ends of a line",
        ),
        (
            "max_age",
            "It was changed within this time, such as \"24h\"",
        ),
        (
            "values",
            "Expectations on its JSON, TOML or YAML, by path, such as \"$.db.pool\"",
        ),
    ],
};

serde_key_value!(FileType);

/// Its attributes are `type`, `mode`, `owner`, `uid`, `group`, `gid`, `size`, `target`, `content`,
/// `md5`, `sha256` and `sha512`.
pub struct FileClaim {
    pub(super) expected: Expected,
    /// A relative path starts here.
    pub(super) folder: PathBuf,
    /// The claim is about a link itself, and not about what that leads to.
    pub(super) is_about_link: bool,
    pub(super) target: Option<Setting<String>>,
    pub(super) max_age: Option<Setting<Period>>,
    pub(super) text: TextExpectations,
    pub(super) values: JsonExpectations,
}

impl FileClaim {
    /// A claim with only attributes, which follows no link for them.
    pub fn new(expected: Expected, folder: PathBuf) -> Self {
        Self {
            expected,
            folder,
            is_about_link: true,
            target: None,
            max_age: None,
            text: TextExpectations::default(),
            values: JsonExpectations::default(),
        }
    }

    /// With no known extension, it tries JSON, TOML, then YAML.
    pub(super) fn syntaxes(&self) -> Vec<Syntax> {
        let by_name = Syntax::of_file(self.expected.name.get());
        by_name.map_or(vec![Syntax::Json, Syntax::Toml, Syntax::Yaml], |syntax| {
            vec![syntax]
        })
    }
}

pub fn read(keys: &mut Keys, declaration: &mut Declaration) -> Option<FileClaim> {
    let mut expected = Expected::read(keys, declaration, "exists", &ABOUT.keys[1..]);
    let starts_with_variable = expected.name.get().starts_with('$');
    let help = "name one path, and write a variable as `${env:NAME}`; a rule can look for a glob";
    expected.refuse_patterns(keys, |char| char == '*' || starts_with_variable, help);
    let file_type = keys.take::<FileType>("type");
    if let Some(written) = &file_type {
        expected.add("type", written, Matcher::Equal(json!(written.get())));
    }
    expected.read_equal::<Mode>(keys, "mode");
    for (key, by_id) in [("owner", "uid"), ("group", "gid")] {
        if let Some(written) = keys.take::<String>(key) {
            let name = if written.get().parse::<u32>().is_ok() {
                by_id
            } else {
                key
            };
            expected.add(name, &written, Matcher::Text(written.get().clone()));
        }
    }
    let target = keys.take::<String>("target");
    expected.read_equal::<Sha256>(keys, "sha256");
    let mut text = TextExpectations::read(keys);
    text.is_by_line = true;
    Some(FileClaim {
        is_about_link: target.is_some()
            || file_type.is_some_and(|written| *written.get() == FileType::Symlink),
        target,
        text,
        max_age: keys.take("max_age"),
        values: JsonExpectations::read(keys, "values", declaration.scope),
        ..FileClaim::new(expected, declaration.scope.folder.clone())
    })
}

pub struct Mode(pub u32);

impl KeyValue for Mode {
    /// A number is refused, because `644` and `0o644` would look the same and differ.
    fn read(node: &Node) -> Result<Self, Mismatch> {
        let is_text = node.as_str().is_some() || node.hidden().is_some();
        let text = node
            .read::<String>()
            .ok()
            .filter(|text| is_text && (3..=5).contains(&text.len()));
        let mode = text.and_then(|text| u32::from_str_radix(&text, 8).ok());
        let mode = mode.filter(|mode| *mode <= 0o7777).map(Self);
        mode.ok_or_else(|| node.mismatch("octal digits in quotes, such as \"0644\""))
    }
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04o}", self.0)
    }
}

struct Sha256(String);

impl KeyValue for Sha256 {
    fn read(node: &Node) -> Result<Self, Mismatch> {
        let text = node.read::<String>()?.to_lowercase();
        let digits = text.trim_start_matches("sha256:");
        let is_hash = digits.len() == 64 && digits.bytes().all(|byte| byte.is_ascii_hexdigit());
        let hash = is_hash.then(|| Self(digits.to_owned()));
        hash.ok_or_else(|| node.mismatch("64 hexadecimal digits, as `sha256sum` prints them"))
    }
}

impl fmt::Display for Sha256 {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
