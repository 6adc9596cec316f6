//! A scratch checkout, and the workspaces that show it.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use truth_syntax::glob::FileGlob;
use truth_syntax::paths;

use crate::git;
use crate::workspace::Workspace;

pub struct Checkout {
    /// It holds the checkout, and leaves room for files outside it.
    _scratch: TempDir,
    pub root: PathBuf,
    /// The files that were written as text, for the workspace in memory.
    texts: Vec<(String, String)>,
}

impl Checkout {
    /// A repository with these files, none of which is committed yet.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().canonicalize().unwrap().join("project");
        fs::create_dir(&root).unwrap();
        let texts = files
            .iter()
            .map(|(name, text)| ((*name).to_owned(), (*text).to_owned()))
            .collect();
        let checkout = Self {
            _scratch: scratch,
            root,
            texts,
        };
        checkout.git(&["init", "--quiet"]);
        for (name, text) in files {
            checkout.write(name, text);
        }
        checkout
    }

    pub fn with_empty(names: &[&str]) -> Self {
        let files: Vec<_> = names.iter().map(|name| (*name, "")).collect();
        Self::with(&files)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        paths::normalize(&self.root.join(name))
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn link(&self, name: &str, target: impl AsRef<Path>) {
        std::os::unix::fs::symlink(target, self.path(name)).unwrap();
    }

    /// Runs git without the user's settings, and without the index of a hook that runs the tests.
    pub fn git(&self, arguments: &[&str]) {
        let output = git::command(&self.root)
            .env("GIT_CONFIG_GLOBAL", "/dev/null")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env_remove("GIT_INDEX_FILE")
            .args(["-c", "user.name=Test", "-c", "user.email=test@example.com"])
            .args(arguments)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Test"]);
    }

    pub fn at(&self, revision: &str) -> Workspace {
        Workspace::at_revision(&self.root, revision).unwrap()
    }

    /// Commits, and runs a test on the disk and on the commit.
    pub fn on_disk_and_revision(&self, test: impl Fn(&Workspace)) {
        self.commit();
        println!("on the disk");
        test(&Workspace::disk());
        // With the files gone from the disk, the test cannot pass by reading them there.
        self.git(&["rm", "-r", "--quiet", "."]);
        println!("in a revision");
        test(&self.at("HEAD"));
    }

    /// As `on_disk_and_revision`, and in memory too.
    pub fn on_every_workspace(&self, test: impl Fn(&Workspace)) {
        self.on_disk_and_revision(&test);
        println!("in memory");
        test(&Workspace::in_memory(&self.root, self.texts.clone()));
    }

    pub fn glob(&self, pattern: &str) -> FileGlob {
        FileGlob::new(&self.root, pattern).unwrap()
    }

    /// The paths as seen from the root.
    pub fn names(&self, paths: &[PathBuf]) -> Vec<String> {
        paths
            .iter()
            .map(|path| paths::relative(path, &self.root))
            .collect()
    }
}
