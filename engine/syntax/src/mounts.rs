//! Linux's `/proc/self/mountinfo`.

use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub struct Mount {
    pub point: PathBuf,
    pub source: String,
    pub filesystem: String,
    /// Those of this mount, such as `nosuid`.
    pub options: Vec<String>,
    /// Those of the file system under it, such as `size=64m`.
    pub filesystem_options: Vec<String>,
}

/// Returns `None` if a line has another form. A later mount hides an earlier one at its point.
pub fn parse(text: &str) -> Option<Vec<Mount>> {
    text.lines().map(parse_line).collect()
}

fn parse_line(line: &str) -> Option<Mount> {
    let (of_mount, of_filesystem) = line.split_once(" - ")?;
    let mut of_mount = of_mount.split(' ').skip(4);
    let mut of_filesystem = of_filesystem.split(' ');
    let list = |options: &str| options.split(',').map(unescape).collect();
    Some(Mount {
        point: unescape(of_mount.next()?).into(),
        options: list(of_mount.next()?),
        filesystem: unescape(of_filesystem.next()?),
        source: unescape(of_filesystem.next()?),
        filesystem_options: list(of_filesystem.next()?),
    })
}

fn unescape(field: &str) -> String {
    // The backslash comes last, or it would start new escapes.
    let escapes = [
        (r"\040", " "),
        (r"\011", "\t"),
        (r"\012", "\n"),
        (r"\054", ","),
        (r"\134", "\\"),
    ];
    escapes
        .iter()
        .fold(field.to_owned(), |text, (escape, char)| {
            text.replace(escape, char)
        })
}
