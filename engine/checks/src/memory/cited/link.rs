//! A link, followed as the forge or the site that renders it would.

use std::sync::Arc;

use truth_observe::{Observed, Pending};
use truth_syntax::markdown::Stance;
use truth_syntax::paths;

use super::path::{CitedPath, Resolved};
use super::site::{self, Site, site_of};
use super::successor::PAGE_ENDINGS;
use super::tail::has_tail;
use super::{Reading, Reason, unclaimed};

impl CitedPath<'_> {
    pub fn resolve_link(&self) -> Result<Resolved, Pending> {
        let Some(document) = self.claim.document(self.context.project) else {
            return self.resolve_on_forge();
        };
        if self.path.is_empty() {
            return Ok(Resolved::At(document));
        }
        match site_of(&document, self.context)? {
            Observed::Seen(Some(site)) => self.resolve_on_site(&site, &document),
            Observed::Seen(None) => self.resolve_on_forge(),
            Observed::Unseen(error) => Ok(Resolved::Not(Reading::unseen(&error))),
        }
    }

    pub fn site(&self) -> Result<Observed<Option<Arc<Site>>>, Pending> {
        match self.claim.document(self.context.project) {
            Some(document) => site_of(&document, self.context),
            None => Ok(Observed::Seen(None)),
        }
    }

    fn resolve_on_forge(&self) -> Result<Resolved, Pending> {
        if self.path.is_empty() {
            return Ok(Reason::OutsideProject.into());
        }
        let resolved = self.resolve()?;
        // A site whose settings are in another repository may render the document.
        let is_dead = matches!(resolved, Resolved::Not(Reading::Claimed(_)));
        if is_dead && self.is_address() && self.has_page_like_it() {
            return Ok(Reason::MayBeOnSite.into());
        }
        Ok(resolved)
    }

    /// Whether it is written as the address of a page, and not as the name of a file.
    fn is_address(&self) -> bool {
        !paths::has_file_extension(self.path) || self.path.ends_with(".html")
    }

    fn has_page_like_it(&self) -> bool {
        let address = site::route(self.tail());
        let routes = self.context.cached((), || {
            let pages = self
                .tree
                .files
                .iter()
                .filter(|file| paths::is_markdown(file));
            pages
                .map(|page| site::route(page))
                .collect::<Arc<[String]>>()
        });
        routes.iter().any(|route| has_tail(route, &address))
    }

    fn resolve_on_site(&self, site: &Site, document: &str) -> Result<Resolved, Pending> {
        let targets = site.targets(document, self.path);
        if self.is_address()
            && let Some(page) = site.page_at(&targets, self.tree, self.context)
        {
            return Ok(Resolved::At(page.clone()));
        }
        // Many sites have a plugin that turns a link to a source file into one to the forge.
        let as_on_forge = self.places(&self.claim.bases(self.context.project));
        let mut places: Vec<String> = targets.iter().chain(&as_on_forge).cloned().collect();
        match self.first_that_exists(&places)?.with_gap() {
            (Some(place), _) => return Ok(Resolved::At((*place).clone())),
            (None, Some(gap)) => return Ok(Resolved::Not(Reading::unseen(gap))),
            (None, None) => {}
        }
        let by_text = unclaimed::never_a_claim(self.path.trim_start_matches('@'));
        if let Some(reason) = by_text.filter(|reason| *reason != Reason::BuildOutput) {
            return Ok(reason.into());
        }
        if self.is_address() {
            let stems = targets
                .iter()
                .map(|target| target.trim_end_matches(".html"));
            places = stems
                .flat_map(|stem| {
                    PAGE_ENDINGS
                        .iter()
                        .rev()
                        .map(move |ending| format!("{stem}{ending}"))
                })
                .collect();
        }
        // `/blog/` is an address, even if the repository once had such a folder.
        places.extend(as_on_forge.into_iter().filter(|place| place.contains('/')));
        self.read_missing_on_site(site, &places).map(Resolved::Not)
    }

    fn read_missing_on_site(&self, site: &Site, places: &[String]) -> Result<Reading, Pending> {
        if self.is_address() && site.has_rewrites() && self.has_page_like_it() {
            return Ok(Reading::LeftOut(Reason::MayBeOnSite));
        }
        if self.is_address() {
            match site.may_serve(self.path, self.context)? {
                Observed::Seen(true) => return Ok(Reading::LeftOut(Reason::MayBeOnSite)),
                Observed::Seen(false) => {}
                Observed::Unseen(error) => return Ok(Reading::unseen(&error)),
            }
        }
        let history = self.history(places, "")?;
        let names_own_file = !self.is_address() && !self.path.starts_with('/');
        let is_judged =
            !site.is_unknown || names_own_file || history.resolved_when_written(Stance::Plain);
        // A whole folder that the repository never had is generated, or is another site's.
        let is_beside_pages = |place: &&String| {
            self.tree.has(paths::parent(place)) || (names_own_file && !site.may_generate_pages())
        };
        // Sphinx and MkDocs also link to the names of classes and functions.
        let is_name =
            !self.path.contains('/') && self.is_address() && !self.path.ends_with(".html");
        let gone = match (history.removal, places.iter().find(is_beside_pages)) {
            (Some(removal), _) if is_judged => self.removed(removal, &history)?,
            (None, Some(place))
                if is_judged && !is_name && !unclaimed::is_placeholder(self.tail()) =>
            {
                self.never_there(place, &history)?
            }
            _ => return Ok(Reading::left_out_unless(history.gap, Reason::MayBeOnSite)),
        };
        self.unless_ignored(&places[..places.len().min(1)], gone)
    }
}
