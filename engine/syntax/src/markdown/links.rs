//! What a link's target names: a file, and perhaps a place in it.

use std::sync::Arc;

use percent_encoding::percent_decode_str;

use super::mention::{ForgeUrl, Mentioned, Part, PathForm, Start};
use super::shape;
use crate::text::{before_first, starts_with_any};

/// Returns the file that the target names, and then the place in it, each with its own text.
pub fn mentions(url: &str) -> Vec<(&str, Mentioned)> {
    // Cursor's rules write `mdc:` before a path from the top of the project.
    let (url, is_for_cursor) = match url.strip_prefix("mdc:") {
        Some(rest) => (rest, true),
        None => (url, false),
    };
    let (address, fragment) = url.split_once('#').unwrap_or((url, ""));
    let address = before_first(address, "?");
    let decoded = percent_decode_str(address).decode_utf8_lossy();
    let (path, form) = if let Some((forge_url, path)) = on_forge(&decoded) {
        (path, PathForm::Url(Arc::new(forge_url)))
    } else if let Some((start, path)) = Start::split(&decoded) {
        (path, PathForm::Behind(start))
    } else if is_for_cursor {
        (&*decoded, PathForm::RuleLink)
    } else {
        (&*decoded, PathForm::Link)
    };
    let (path, lines) = match shape::path(path) {
        Some(file) => (file, shape::lines(path)),
        None => (path, None),
    };
    if is_remote(path) {
        return Vec::new();
    }

    let file = Mentioned::path(path, form);
    let mut mentions = Vec::new();
    if !path.is_empty() {
        mentions.push((address, file.clone().with_part(lines)));
    }
    if let Some(part) = part_named_by(fragment) {
        mentions.push((url, file.with_part(Some(part))));
    }
    mentions
}

fn is_remote(target: &str) -> bool {
    target.contains(':') || starts_with_any(target, &["//", "www."]) || is_address_or_alias(target)
}

/// As `me@example.com` and `@site/a.png`, but not `img/logo@2x.png` or Zola's `@/page.md`.
fn is_address_or_alias(target: &str) -> bool {
    let Some((before, after)) = target.trim_start_matches("@/").split_once('@') else {
        return false;
    };
    let is_in_folder = before.trim_start_matches('/').contains('/');
    let is_image_scale = starts_with_any(after, &["1x.", "2x.", "3x."]);
    !is_in_folder && !is_image_scale
}

fn part_named_by(fragment: &str) -> Option<Part> {
    // The first two are routes of a page's script, and the third highlights text.
    if fragment.is_empty() || starts_with_any(fragment, &["/", "!", ":~:"]) {
        return None;
    }
    let lines = fragment.strip_prefix('L').and_then(shape::line_range);
    let anchor = || {
        percent_decode_str(fragment)
            .decode_utf8_lossy()
            .into_owned()
    };
    Some(lines.unwrap_or_else(|| Part::Anchor(anchor())))
}

/// Splits the address of a file on GitHub, GitLab, Gitea or Bitbucket.
fn on_forge(address: &str) -> Option<(ForgeUrl, &str)> {
    let address = address.strip_prefix("https://")?.trim_start_matches("www.");
    let (repository, rest) = if let Some(raw) = address.strip_prefix("raw.githubusercontent.com/") {
        let (name, rest) = split_after_names(raw, 2)?;
        (format!("github.com/{name}"), rest)
    } else if let Some((name, rest)) = address.split_once("/-/") {
        (name.to_owned(), after_view(rest)?)
    } else {
        let (name, rest) = split_after_names(address, 3)?;
        (name.to_owned(), after_view(rest)?)
    };
    let (branch, path) = rest.trim_start_matches("refs/heads/").split_once('/')?;
    let url = ForgeUrl {
        repository: repository.to_lowercase(),
        branch: branch.to_owned(),
    };
    (!path.is_empty()).then_some((url, path))
}

fn split_after_names(path: &str, count: usize) -> Option<(&str, &str)> {
    let (slash, _) = path.match_indices('/').nth(count - 1)?;
    Some((&path[..slash], &path[slash + 1..]))
}

fn after_view(rest: &str) -> Option<&str> {
    let views = [
        "blob/",
        "tree/",
        "raw/branch/",
        "raw/",
        "src/branch/",
        "src/",
    ];
    views.into_iter().find_map(|view| rest.strip_prefix(view))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn describe(url: &str) -> String {
        let describe_one = |(_, what): (&str, Mentioned)| match what {
            Mentioned::Path {
                path, form, part, ..
            } => match (form, part) {
                (_, Some(part)) => format!("{path} {part:?}"),
                (PathForm::Url(url), _) => {
                    format!("{path} on {} of {}", url.branch, url.repository)
                }
                _ => path,
            },
            other => panic!("{other:?}"),
        };
        let all: Vec<_> = mentions(url).into_iter().map(describe_one).collect();
        all.join(", ")
    }

    #[test]
    #[rustfmt::skip]
    fn a_target_is_a_file_and_a_place_in_it() {
        for (url, expected) in [
            ("a%20b.md?raw=1", "a b.md"),
            ("a.md#größe", r#"a.md, a.md Anchor("größe")"#),
            ("#Limits", r#" Anchor("Limits")"#),
            ("a.rs#L3-L9", "a.rs, a.rs Lines(3..=9)"),
            ("a.rs:3", "a.rs Lines(3..=3)"),
            ("https://github.com/Acme/shop/blob/main/a/b.rs", "a/b.rs on main of github.com/acme/shop"),
            ("https://raw.githubusercontent.com/acme/shop/refs/heads/v2/a.sh", "a.sh on v2 of github.com/acme/shop"),
            ("https://gitlab.com/acme/web/shop/-/tree/main/src", "src on main of gitlab.com/acme/web/shop"),
            ("https://github.com/acme/shop/issues/1#top", ""),
            ("mailto:a@b.test", ""),
            ("#", ""),
        ] {
            assert_eq!(describe(url), expected, "{url}");
        }
    }
}
