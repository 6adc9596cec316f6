//! One set of tests for all workspaces, because a run must give the same answers on each.

mod fixture;

use std::io::ErrorKind;
use std::path::Path;

use truth_syntax::encoding::Encoding;

use self::fixture::Checkout;
use super::{Project, RevisionError, Workspace};
use crate::io_error::{cause, is_absent};
use crate::limits::MIB;

fn text(workspace: &Workspace, path: &Path) -> String {
    workspace.read_text(path, MIB).unwrap()
}

fn why_unreadable(workspace: &Workspace, path: &Path) -> String {
    cause(&workspace.read_text(path, MIB).unwrap_err())
}

#[test]
fn files_and_folders_are_told_apart() {
    let checkout = Checkout::with_empty(&["src/deep/a.rs"]);
    checkout.on_every_workspace(|workspace| {
        let file = checkout.path("src/deep/a.rs");
        assert!(workspace.is_file(&file));
        assert!(!workspace.is_folder(&file));
        assert!(!workspace.is_link(&file));
        for name in [".", "src", "src/deep", "src/deep/.."] {
            let folder = checkout.root.join(name);
            assert!(workspace.is_folder(&folder), "{name}");
            assert!(workspace.is_taken(&folder), "{name}");
            assert_eq!(why_unreadable(workspace, &folder), "it is a folder");
        }
    });
}

#[test]
fn a_path_that_leads_nowhere_is_absent() {
    let checkout = Checkout::with_empty(&["src/a.rs"]);
    checkout.on_every_workspace(|workspace| {
        for name in [
            "b.rs",
            "sr",
            "src/a",
            "src/a.rs/b",
            "gone/../src",
            "src/a.rs/../a.rs",
        ] {
            let path = checkout.root.join(name);
            assert!(is_absent(&workspace.stat(&path).expect_err(name)), "{name}");
            assert!(!workspace.is_taken(&path), "{name}");
            assert_eq!(workspace.real_path(&path), path);
        }
    });
}

#[test]
fn a_link_counts_as_what_it_leads_to() {
    let checkout = Checkout::with(&[("docs/deep/a.md", "deep"), ("docs/b.md", "shallow")]);
    checkout.link("file", "docs/deep/a.md");
    checkout.link("folder", "docs/deep");
    checkout.link("chain", "folder/a.md");
    checkout.link("docs/up", "../file");
    checkout.link("absolute", checkout.path("file"));
    checkout.on_disk_and_revision(|workspace| {
        for name in ["file", "chain", "docs/up", "absolute", "folder/a.md"] {
            let path = checkout.path(name);
            assert_eq!(text(workspace, &path), "deep", "{name}");
            assert_eq!(workspace.real_path(&path), checkout.path("docs/deep/a.md"));
            assert_eq!(workspace.is_link(&path), name != "folder/a.md", "{name}");
        }
        assert!(workspace.is_folder(&checkout.path("folder")));
        // `..` goes up from where the link leads.
        assert_eq!(
            text(workspace, &checkout.root.join("folder/../b.md")),
            "shallow"
        );
    });
}

#[test]
fn a_broken_link_takes_its_name_but_does_not_exist() {
    let checkout = Checkout::with(&[]);
    checkout.link("dangling", "gone");
    checkout.link("loop", "loop");
    checkout.on_disk_and_revision(|workspace| {
        for (name, why) in [
            ("dangling", "it does not exist"),
            ("loop", "too many levels of symbolic links"),
        ] {
            let path = checkout.path(name);
            assert!(workspace.is_link(&path), "{name}");
            assert!(workspace.is_taken(&path), "{name}");
            assert!(!workspace.exists(&path), "{name}");
            assert_eq!(why_unreadable(workspace, &path), why);
        }
    });
}

#[test]
fn a_link_may_lead_out_of_the_checkout() {
    let checkout = Checkout::with(&[]);
    checkout.write("../shared/a.md", "outside");
    checkout.link("shared", "../shared");
    checkout.on_disk_and_revision(|workspace| {
        let path = checkout.path("shared/a.md");
        assert_eq!(text(workspace, &path), "outside");
        assert_eq!(workspace.real_path(&path), checkout.path("../shared/a.md"));
        let matches = workspace
            .project_files(&checkout.glob("shared/*.md"))
            .unwrap();
        assert_eq!(checkout.names(&matches), ["shared/a.md"]);
    });
}

#[test]
fn a_link_from_outside_leads_into_the_same_workspace() {
    let checkout = Checkout::with(&[("docs/a.md", "inside")]);
    checkout.link("../alias", "project");
    checkout.on_disk_and_revision(|workspace| {
        let path = checkout.path("../alias/docs/a.md");
        assert_eq!(text(workspace, &path), "inside");
        assert_eq!(workspace.real_path(&path), checkout.path("docs/a.md"));
        assert!(workspace.is_link(&checkout.path("../alias")));
    });
}

#[test]
fn a_file_over_the_limit_is_refused() {
    let at_limit = "x".repeat(MIB as usize);
    let over_limit = format!("{at_limit}x");
    let checkout = Checkout::with(&[("at", &at_limit), ("over", &over_limit), ("empty", "")]);
    checkout.on_every_workspace(|workspace| {
        let why = why_unreadable(workspace, &checkout.path("over"));
        assert_eq!(why, "it is over the limit of 1 MiB");
        assert_eq!(text(workspace, &checkout.path("at")).len(), at_limit.len());
        assert_eq!(text(workspace, &checkout.path("empty")), "");
    });
}

#[test]
fn text_is_decoded_and_bytes_are_not() {
    let original = "café 🦀\r\n";
    let encodings = [
        Encoding::Utf8,
        Encoding::Utf8WithMark,
        Encoding::Utf16Le,
        Encoding::Utf16Be,
    ];
    let checkout = Checkout::with(&[("binary", "a\0b")]);
    for encoding in encodings {
        checkout.write(&format!("{encoding:?}"), encoding.encode(original));
    }
    checkout.write("latin-1", b"caf\xe9");
    checkout.on_disk_and_revision(|workspace| {
        for encoding in encodings {
            let path = checkout.path(&format!("{encoding:?}"));
            assert_eq!(text(workspace, &path), original);
            assert_eq!(
                workspace.read_bytes(&path, MIB).unwrap(),
                encoding.encode(original)
            );
        }
        assert_eq!(text(workspace, &checkout.path("latin-1")), "caf\u{fffd}");
        let why = why_unreadable(workspace, &checkout.path("binary"));
        assert_eq!(why, "it is not text (save it as UTF-8)");
    });
}

#[test]
fn names_may_have_spaces_quotes_and_any_script() {
    let names = ["a \"b\"\tc.md", "my docs/read me.md", "文档/说明.md"];
    let checkout = Checkout::with(&names.map(|name| (name, name)));
    checkout.on_every_workspace(|workspace| {
        for name in names {
            assert_eq!(text(workspace, &checkout.path(name)), name);
        }
        let tree = workspace.tree(&checkout.root);
        assert_eq!(tree.files, names);
        assert_eq!(tree.tracked.for_hint().unwrap(), &names);
        let matches = workspace.project_files(&checkout.glob("**/*.md")).unwrap();
        assert_eq!(checkout.names(&matches), names);
    });
}

#[test]
fn globs_match_files_and_folders() {
    let checkout = Checkout::with_empty(&[
        ".hidden.md",
        "a.md",
        "app/[id].ts",
        "app/i.ts",
        "docs/b.md",
        "docs/deep/c.md",
    ]);
    let cases: [(&str, &[&str], &[&str]); 7] = [
        ("*.md", &[".hidden.md", "a.md"], &[]),
        ("*/*.md", &["docs/b.md"], &[]),
        ("docs/**/*.md", &["docs/b.md", "docs/deep/c.md"], &[]),
        ("docs/*", &["docs/b.md"], &["docs/deep"]),
        ("docs", &[], &["docs"]),
        ("app/[id].ts", &["app/[id].ts"], &[]),
        ("gone/*", &[], &[]),
    ];
    checkout.on_every_workspace(|workspace| {
        let globs = cases.map(|(pattern, ..)| checkout.glob(pattern));
        for (matches, (pattern, files, folders)) in workspace.expand_globs(&globs).iter().zip(cases)
        {
            assert_eq!(checkout.names(&matches.files), files, "{pattern}");
            assert_eq!(checkout.names(&matches.folders), folders, "{pattern}");
            assert!(matches.unlisted.is_empty(), "{pattern}");
        }
    });
}

#[test]
fn a_listing_has_links_but_does_not_follow_them() {
    let checkout = Checkout::with_empty(&["docs/a.md"]);
    checkout.link("file", "docs/a.md");
    checkout.link("folder", "docs");
    checkout.on_disk_and_revision(|workspace| {
        let matches = &workspace.expand_globs(&[checkout.glob("**")])[0];
        assert_eq!(checkout.names(&matches.files), ["docs/a.md", "file"]);
        assert_eq!(checkout.names(&matches.folders), ["docs", "folder"]);

        let tree = workspace.tree(&checkout.root);
        assert_eq!(tree.files, ["docs/a.md", "file", "folder"]);
        assert!(tree.is_link("folder"));
        assert!(!tree.is_link("docs/a.md"));
    });
}

#[test]
fn project_files_leave_out_generated_folders_unless_the_glob_starts_in_one() {
    let checkout = Checkout::with_empty(&["a.md", "dist/b.md", "web/node_modules/x/c.md"]);
    checkout.on_every_workspace(|workspace| {
        let files =
            |pattern| checkout.names(&workspace.project_files(&checkout.glob(pattern)).unwrap());
        assert_eq!(files("**/*.md"), ["a.md"]);
        assert_eq!(files("dist/*.md"), ["dist/b.md"]);
        let everything = &workspace.expand_globs(&[checkout.glob("**/*.md")])[0];
        assert_eq!(everything.files.len(), 3);
    });
}

#[test]
fn the_tree_has_ignored_files_only_if_git_tracks_them() {
    let checkout = Checkout::with(&[(".gitignore", "*.log\n")]);
    for name in ["ignored.log", "tracked.log", "dist/tracked.js"] {
        checkout.write(name, "");
    }
    checkout.git(&["add", "--force", "tracked.log"]);
    checkout.on_disk_and_revision(|workspace| {
        let tree = workspace.tree(&checkout.root);
        assert_eq!(tree.files, [".gitignore", "dist/tracked.js", "tracked.log"]);
        assert!(tree.unlisted.is_empty());
    });
}

#[test]
fn the_tree_finds_files_by_folder_and_by_name() {
    let checkout = Checkout::with_empty(&["src-old/a.rs", "src.rs", "src/A.rs", "src/deep/b.rs"]);
    checkout.on_every_workspace(|workspace| {
        let tree = workspace.tree(&checkout.root);
        assert_eq!(tree.under("src"), ["src/A.rs", "src/deep/b.rs"]);
        assert_eq!(tree.children("src"), ["src/A.rs", "src/deep"]);
        assert_eq!(tree.named("a.rs"), ["src-old/a.rs", "src/A.rs"]);
        assert!(tree.has("src/deep"));
        assert!(!tree.has("src/dee"));
    });
}

#[test]
fn a_project_in_a_subfolder_has_the_checkout_as_its_root() {
    let checkout = Checkout::with_empty(&["README.md", "services/api/truth.toml"]);
    let folder = checkout.path("services/api");
    let assert_sees_whole_checkout = |workspace: &Workspace| {
        let project = Project::at(workspace, &folder);
        assert_eq!(project.root, checkout.root);
        assert_eq!(project.name_from_root("README.md"), "../../README.md");
        assert_eq!(
            project.list_ahead().files,
            ["README.md", "services/api/truth.toml"]
        );
    };
    checkout.on_disk_and_revision(assert_sees_whole_checkout);
    assert_sees_whole_checkout(&Workspace::at_revision(&folder, "HEAD").unwrap());
}

#[test]
fn a_revision_does_not_show_later_changes() {
    let checkout = Checkout::with(&[("edited", "first"), ("deleted", "first")]);
    checkout.commit();
    checkout.git(&["tag", "v1"]);
    checkout.git(&["rm", "--quiet", "deleted"]);
    checkout.write("edited", "second");
    checkout.commit();
    checkout.write("edited", "third");
    checkout.write("added", "third");

    for (workspace, edited, files) in [
        (checkout.at("v1"), "first", &["deleted", "edited"][..]),
        (checkout.at("HEAD~1"), "first", &["deleted", "edited"]),
        (checkout.at("HEAD"), "second", &["edited"]),
        (Workspace::disk(), "third", &["added", "edited"]),
    ] {
        assert_eq!(text(&workspace, &checkout.path("edited")), edited);
        assert_eq!(workspace.tree(&checkout.root).files, files);
        for name in ["added", "deleted"] {
            assert_eq!(
                workspace.exists(&checkout.path(name)),
                files.contains(&name)
            );
        }
    }
}

#[test]
fn a_revision_admits_that_it_cannot_see_into_a_submodule() {
    let checkout = Checkout::with(&[]);
    let entry = format!("160000,{},vendor", "1".repeat(40));
    checkout.git(&["update-index", "--add", "--cacheinfo", &entry]);
    checkout.git(&["commit", "--quiet", "--message=Test"]);

    let workspace = checkout.at("HEAD");
    assert!(workspace.is_folder(&checkout.path("vendor")));
    let error = workspace.stat(&checkout.path("vendor/a.rs")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert_eq!(
        checkout.names(&Vec::from_iter(
            workspace
                .tree(&checkout.root)
                .unlisted
                .into_iter()
                .map(|unlisted| unlisted.folder)
        )),
        ["vendor"]
    );
    for pattern in ["**/*.rs", "vendor/*.rs", "vendor/src/*.rs", "vendor/a.rs"] {
        let matches = &workspace.expand_globs(&[checkout.glob(pattern)])[0];
        assert_eq!(matches.unlisted.len(), 1, "{pattern}");
    }
}

#[test]
fn an_unknown_revision_is_named() {
    let checkout = Checkout::with_empty(&["a.md"]);
    checkout.commit();
    for revision in [
        "nope",
        "",
        "HEAD~9",
        "--all",
        "HEAD:a.md",
        "HEAD..HEAD",
        "^HEAD",
    ] {
        let error = Workspace::at_revision(&checkout.root, revision).expect_err(revision);
        assert_eq!(
            error.to_string(),
            format!("this clone has no revision `{revision}`")
        );
    }
}

#[test]
fn a_folder_outside_any_checkout_has_no_revision() {
    let checkout = Checkout::with(&[]);
    let error = Workspace::at_revision(&checkout.path(".."), "HEAD").unwrap_err();
    assert!(matches!(error, RevisionError::NoCheckout(_)), "{error}");
}

#[test]
fn a_workspace_in_memory_never_reads_the_disk() {
    let checkout = Checkout::with_empty(&["a.md", "../outside.md"]);
    let workspace = Workspace::in_memory(&checkout.root, []);
    assert!(!workspace.exists(&checkout.path("a.md")));
    assert!(!workspace.exists(&checkout.path("../outside.md")));
}
