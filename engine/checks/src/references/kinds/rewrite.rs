//! How to write a path's new place in the reference's own form.

use truth_syntax::markdown::PathForm;
use truth_syntax::paths;

use super::link;
use super::path::CitedPath;
use crate::references::edit::{Edit, in_style_of};

/// What a page's file adds to its address, the longest first.
const PAGE_ENDINGS: [&str; 6] = [
    "/_index.md",
    "/index.mdx",
    "/index.md",
    ".mdx",
    ".rst",
    ".md",
];

/// `None` where it is not certain how the new place is to be written.
pub fn edit(cited: &CitedPath, old_place: &str, new_place: &str) -> Option<Edit> {
    if let PathForm::Drawn(_) = cited.form {
        // An entry that goes to another folder needs the tree to be drawn anew.
        return (paths::parent(old_place) == paths::parent(new_place)).then(|| Edit::Path {
            old: paths::file_name(old_place).to_owned(),
            new: paths::file_name(new_place).to_owned(),
        });
    }
    let old = cited.path.to_owned();
    let is_file_name = paths::file_name(old_place).eq_ignore_ascii_case(paths::file_name(&old));
    if cited.is_link() {
        let site = link::site(cited).ok()?;
        if site.is_some_and(|site| {
            !site.is_unknown() && site.has_place_for(old_place) && !site.has_place_for(new_place)
        }) {
            return None;
        }
        let new = match is_file_name {
            true => written_anew(cited, &old, old_place, new_place),
            false => address_anew(cited, old_place, new_place),
        };
        return Some(Edit::Target { new: new?, old });
    }
    let new = written_anew(cited, &old, old_place, new_place).filter(|_| is_file_name)?;
    Some(Edit::Path { old, new })
}

/// For a site's address, which leaves out the ending of its page's file.
fn address_anew(cited: &CitedPath, old_place: &str, new_place: &str) -> Option<String> {
    let stem = |page| {
        PAGE_ENDINGS
            .iter()
            .find_map(|ending| str::strip_suffix(page, ending))
    };
    let address = cited.path.trim_end_matches(".html");
    let (old_stem, new_stem) = (stem(old_place)?, stem(new_place)?);
    // A generator may spell such a name otherwise, or start the link in another folder.
    let name_is_plain = new_stem
        .split('/')
        .all(|name| name.starts_with(|char: char| char.is_lowercase()));
    let from_document = paths::join(paths::parent(cited.citing.today.document), address);
    if !name_is_plain || !(address.starts_with('/') || from_document.as_deref() == Some(old_stem)) {
        return None;
    }
    let new = written_anew(cited, address, old_stem, new_stem)?;
    let ending = &cited.path[address.len()..];
    let is_folder_page = new_place.contains("index.md");
    (ending.is_empty() || !is_folder_page).then(|| new + ending)
}

/// The new place, from the same folder and in the same style as `written` gives the old one.
fn written_anew(
    cited: &CitedPath,
    written: &str,
    old_place: &str,
    new_place: &str,
) -> Option<String> {
    let today = cited.citing.today;
    let root = &today.context.project.root;
    let from = |folder: &str| {
        in_style_of(
            written,
            &paths::relative(&root.join(new_place), &root.join(folder)),
        )
    };
    let tail = written
        .trim_start_matches("@site")
        .trim_start_matches(['@', '/']);
    let mark = &written[..written.len() - tail.len()];
    let is_from_document = matches!(
        cited.form,
        PathForm::Link | PathForm::Import | PathForm::Module
    ) && cited.has_fixed_start();
    if is_from_document && mark.is_empty() {
        let start_on_site = link::site(cited).ok()?.and_then(|site| {
            let worked_from =
                |start: &&str| paths::join(start, written).as_deref() == Some(old_place);
            link::start_in_browser(cited, &site, today)
                .or(site.own_folder_of(today.document).filter(worked_from))
        });
        let new = from(start_on_site.unwrap_or(paths::parent(today.document)));
        let lacks_dot = *cited.form == PathForm::Module && !new.starts_with('.');
        return Some(if lacks_dot { format!("./{new}") } else { new });
    }
    // A site starts such a link at its own folder, and GitHub at the root. A relative one suits both.
    let site_folder = new_place
        .strip_suffix(written)
        .filter(|_| cited.is_link() && mark == "/");
    if site_folder
        .is_some_and(|folder| !folder.is_empty() && paths::is_within(today.document, folder))
    {
        return Some(from(paths::parent(today.document)));
    }
    let own_base = today
        .bases()
        .find(|base| paths::join(base, written).as_deref() == Some(old_place));
    if written.starts_with("../") {
        return own_base.map(from);
    }

    // The folder that it starts from may be a variable's, a `cd`'s, a site's, or left unsaid.
    let tail = tail.trim_start_matches("./").trim_end_matches('/');
    let start = old_place
        .strip_suffix(tail)
        .filter(|_| paths::has_tail(old_place, tail))?;
    let is_bare_name = !written.contains('/')
        && own_base.is_none()
        && matches!(cited.form, PathForm::CodeSpan | PathForm::Word);
    if is_bare_name && paths::file_name(new_place) != tail {
        // A line that says where the file is would then be half right.
        let folder = paths::parent(old_place);
        let names_old_folder = folder != paths::parent(new_place)
            && cited
                .citing
                .line
                .contains(&format!("{}/", paths::file_name(folder)));
        return (!names_old_folder).then(|| paths::file_name(new_place).to_owned());
    }
    if new_place.starts_with(start) {
        return Some(format!("{mark}{}", from(start)));
    }
    let is_start_fixed =
        !mark.is_empty() || cited.form.is_followed() || !cited.folder.as_os_str().is_empty();
    (!is_start_fixed).then(|| from(""))
}
