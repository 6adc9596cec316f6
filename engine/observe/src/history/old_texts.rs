//! The text that a file had at an earlier commit.

use super::query::GitQuery;
use crate::git;
use crate::observed::Partial;
use crate::os::child::Input;
use crate::source::Question;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileAt {
    /// The commit's id.
    pub commit: String,
    /// From the root.
    pub file: String,
}

impl Question for FileAt {
    const MAY_HOLD_SECRET: bool = false;

    fn describe(&self) -> String {
        format!("{} at {}", self.file, self.commit)
    }
}

/// `None` stands for a file that the commit does not have.
pub fn old_texts(git: GitQuery, files: &[FileAt]) -> Vec<Partial<Option<String>>> {
    let request = |at: &FileAt| format!("{}:{}\n", at.commit, at.file.replace('\n', ""));
    let requests: String = files.iter().map(request).collect();
    let output = git.bytes(
        &["cat-file", "--batch", "--buffer"],
        Input::Closed(requests.into_bytes()),
    );
    let mut contents = git::objects(&output);
    let mut next_text = || Some(truth_syntax::encoding::decode(contents.next()??.to_vec()));
    files.iter().map(|_| git.answer(next_text())).collect()
}
