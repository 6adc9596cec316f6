//! A link, followed as the forge or the site that renders it would.

use std::sync::Arc;

use truth_syntax::markdown::{ForgeUrl, PathForm};
use truth_syntax::{agents, paths};

use super::path::CitedPath;
use crate::references::look::Look;
use crate::references::own_repository::{Ownership, ownership};
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::site::{self, Site, site_of};
use crate::references::target::{Fit, Resolution};
use crate::references::view::View;

/// The site that renders the link. `None` if the forge does.
pub fn site(link: &CitedPath) -> Look<Option<Arc<Site>>> {
    match (link.form, link.citing.document.name()) {
        // An agent reads its files as they are, even in a site's folder.
        (PathForm::Link, Some(page)) if agents::loaded_as(page).is_none() => {
            site_of(link.citing.today)
        }
        _ => Ok(None),
    }
}

pub fn resolve(link: &CitedPath, view: &View) -> Look<Resolution> {
    if link.path.is_empty() {
        return Ok(match link.citing.document.name() {
            Some(_) => Resolution::at(view.document, Fit::Exact),
            None => Resolution::NoClaim(Reason::OutsideProject),
        });
    }
    let Some(site) = site(link)? else {
        return link.resolve_as_file(view);
    };
    let is_missed_by_browser = |file: &String| {
        start_in_browser(link, &site, view).is_some()
            && paths::join(paths::parent(view.document), link.path).as_ref() == Some(file)
    };
    Ok(match site.follow(link.path, view)? {
        Some(file) if is_missed_by_browser(&file) => Resolution::Missing,
        Some(file) => Resolution::at(file, Fit::Exact),
        None if view.past.is_none() && site.serves_otherwise(link.path, view)? => {
            Resolution::NoClaim(Reason::MayBeOnSite)
        }
        None => Resolution::Missing,
    })
}

/// Where a file's address in HTML starts, if that is not the folder of its page's file.
pub fn start_in_browser<'v>(link: &CitedPath, site: &Site, view: &View<'v>) -> Option<&'v str> {
    let is_raw = link.citing.mention.is_in_html
        && site.keeps_html()
        && !link.path.starts_with('/')
        && !site::is_address(link.path);
    site.own_folder_of(view.document).filter(|_| is_raw)
}

pub fn resolve_url(link: &CitedPath, url: &ForgeUrl, view: &View) -> Look<Resolution> {
    // Repositories get renamed and mirrored. Another one hardly has a long path that this one had.
    let is_distinctive = link.tail.matches('/').count() >= 2 && !link.tail.starts_with('.');
    match ownership(url, view.context)? {
        Ownership::Own => link.resolve_as_file(view),
        Ownership::Akin if is_distinctive => link.resolve_as_file(view),
        _ => Ok(Resolution::NoClaim(Reason::OtherRepository)),
    }
}

/// Whether a link that leads to no file may work all the same.
pub fn may_be_served(link: &CitedPath) -> Look<bool> {
    let today = link.citing.today;
    match site(link)? {
        Some(site) => Ok(site.may_serve(link.path, today)),
        // A site whose settings are in another repository may render the document.
        None => Ok(*link.form == PathForm::Link
            && site::is_address(link.path)
            && site::has_page_like(link.tail, today)),
    }
}

/// Whether a link that leads to no file is surely dead.
pub fn is_followed(link: &CitedPath, has_first_folder: bool) -> Look<bool> {
    let today = link.citing.today;
    if let PathForm::Url(url) = link.form {
        return Ok(matches!(ownership(url, today.context)?, Ownership::Own));
    }
    let is_file = paths::has_file_extension(link.tail);
    Ok(match site(link)? {
        Some(site) => site.knows_all_at(link.path, today)?,
        _ if link.path.starts_with('/') => is_file && has_first_folder,
        // In `[text](url)` the target is only a word, and `example.com/a` lacks its scheme.
        _ => {
            is_file
                || has_first_folder
                || link.path.starts_with('.')
                || link.path.ends_with('/')
                || link.tail == "LICENSE"
        }
    })
}

/// For a link whose file is there.
pub fn not_served(link: &CitedPath, file: &str) -> Gone {
    let today = link.citing.today;
    let predicate = format!(
        "leads nowhere: the site does not serve `{}` there",
        today.name(file)
    );
    let site = site(link).ok().flatten();
    let help = match site.and_then(|site| start_in_browser(link, &site, today)) {
        Some(_) => format!(
            "write `../{}`: in HTML, an address starts where the page is served",
            link.path.trim_start_matches("./")
        ),
        None => "link to the address that the site gives the page, or add the page to the site"
            .to_owned(),
    };
    Gone::new(predicate, "not on the site", Some(help))
}
