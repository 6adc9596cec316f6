//! An anchor in a Markdown page.

use std::sync::Arc;

use truth_model::dictionary::Dictionary;
use truth_observe::history::{CommitId, Item, Place};
use truth_observe::{Observed, Partial, Pending};
use truth_syntax::markdown::{Anchors, SlugStyle};
use truth_syntax::paths;

use super::link;
use super::path::CitedPath;
use crate::references::decide::Clues;
use crate::references::edit::Edit;
use crate::references::gather::last_held;
use crate::references::presence::Gone;
use crate::references::reason::Reason;
use crate::references::site::Site;
use crate::references::target::{Fit, Held, Resolution, Target, seen};
use crate::references::view::View;

pub struct Anchor<'a> {
    file: &'a CitedPath<'a>,
    anchor: &'a str,
    site: Option<Arc<Site>>,
    style: SlugStyle,
}

/// The page that a link leads to, and its anchors.
type Page = (String, Arc<Anchors>);

impl<'a> Anchor<'a> {
    /// The link's file has been found, so its site is known.
    pub fn new(file: &'a CitedPath<'a>, anchor: &'a str) -> Result<Self, Pending> {
        let site = link::site(file)?.for_hint().cloned().flatten();
        let style = site
            .as_ref()
            .map_or(SlugStyle::Forge, |site| site.slug_style(file.path));
        Ok(Self {
            file,
            anchor,
            site,
            style,
        })
    }

    /// The anchor's new name, in a page that has moved.
    pub fn follow_move(&self, position: usize) -> Result<Option<Edit>, Pending> {
        let held = last_held(self, self.file.citing, position)?;
        Ok(self
            .renamed(held.as_ref())?
            .and_then(|(new, _)| self.edit_to(new)))
    }

    /// What the heading became, and when.
    fn renamed(&self, held: Option<&Held>) -> Result<Option<(Place, Option<CommitId>)>, Pending> {
        let item = Item::Anchor(self.style, self.anchor.to_owned());
        let deletion = held.map(|held| held.deletion(item)).transpose()?;
        let deletion = deletion.and_then(|deletion| *deletion.for_hint());
        Ok(deletion.and_then(|deletion| Some((deletion.successor.clone()?, deletion.commit))))
    }

    fn edit_to(&self, new: Place) -> Option<Edit> {
        let slug = new.name;
        // Unknown generators differ on accents and on punctuation between words.
        let is_certain =
            self.style != SlugStyle::Unknown || (slug.is_ascii() && !slug.contains("--"));
        (is_certain && !new.is_guess).then_some(Edit::Anchor(slug))
    }

    fn page(&self, view: &View) -> Result<Observed<Option<Page>>, Pending> {
        let page = match self.file.resolve(view)? {
            Resolution::Found(found) if paths::is_markdown(&found.files[0]) => {
                found.files[0].clone()
            }
            Resolution::Unseen(error) => return Ok(Observed::Unseen(error)),
            _ => return Ok(Observed::Seen(None)),
        };
        let parse = |text| view.parsed(text, self.style, || Anchors::of(text, self.style));
        Ok(view.text(&page)?.map(|text| Some((page, parse(text?)))))
    }
}

impl Target for Anchor<'_> {
    fn resolve(&self, view: &View) -> Result<Resolution, Pending> {
        let Some((page, anchors)) = seen!(self.page(view)?) else {
            return Ok(Resolution::NoClaim(Reason::MayBeOnSite));
        };
        if anchors.has(self.anchor) {
            return Ok(Resolution::at(page, Fit::Exact));
        }
        if self.anchor.contains(['<', '{', '$', '…']) {
            return Ok(Resolution::NoClaim(Reason::Pattern));
        }
        let is_label = match &self.site {
            Some(site) if view.past.is_none() => seen!(site.has_label(self.anchor, view)?),
            _ => false,
        };
        Ok(if is_label {
            Resolution::NoClaim(Reason::MayBeOnSite)
        } else {
            Resolution::Missing
        })
    }

    fn clues(&self, held: Option<&Held>) -> Result<Partial<Clues>, Pending> {
        let citing = self.file.citing;
        let page = self.page(citing.today)?.for_hint().cloned().flatten();
        let mut clues = Clues {
            // A generator writes `#ideas-ada` where it needs some address and has none.
            is_followed: !citing.may_be_copy() && !citing.is_generated,
            ..Clues::default()
        };
        if let Some((site, (page, anchors))) = self.site.as_ref().zip(page) {
            // A page whose name starts with `_` is shown as a part of others.
            let is_partial = page.contains("/_") && !page.ends_with("_index.md");
            // Extensions make such anchors, as `__tabbed_1_2`, `fn:1` and `shop.Cart.add`.
            let is_generated = self.anchor.starts_with("__") || self.anchor.contains([':', '.']);
            let has_more =
                is_partial || is_generated || (site.is_unknown() && page.ends_with(".mdx"));
            clues.is_followed &= !has_more && !anchors.has_includes;
            // The heading may have gone into what the page includes.
            let had_includes = match held {
                Some(held) => self
                    .page(&held.view)?
                    .for_hint()
                    .cloned()
                    .flatten()
                    .is_some_and(|(_, old)| old.has_includes),
                None => true,
            };
            clues.excuse = (anchors.has_includes && !had_includes).then_some(Reason::MayBeOnSite);
        }
        Ok(Partial::complete(clues))
    }

    fn describe(&self, held: Option<&Held>) -> Result<Gone, Pending> {
        let today = self.file.citing.today;
        let renamed = self.renamed(held)?;
        let page = self.page(today)?.for_hint().cloned().flatten();
        let name = today.name(page.as_ref().map_or("", |(page, _)| page));
        let nearest = || {
            let (page, anchors) = page.as_ref()?;
            let slugs = || {
                Arc::new(Dictionary::from_iter(
                    anchors
                        .headings
                        .iter()
                        .map(|heading| heading.anchor.clone()),
                ))
            };
            Some(
                today
                    .context
                    .cached((page.clone(), self.style), slugs)
                    .nearest(self.anchor)?
                    .to_owned(),
            )
        };
        let help = match &renamed {
            Some((new, _)) if new.is_guess => {
                format!("did you mean `#{}`, which took its place?", new.name)
            }
            Some((new, commit)) => {
                format!(
                    "the heading became `#{}` {}",
                    new.name,
                    CommitId::when(*commit)
                )
            }
            None => match nearest() {
                Some(slug) => format!("did you mean `#{slug}`?"),
                None => format!("link to a heading that `{name}` has, or drop the anchor"),
            },
        };
        let predicate = format!("leads nowhere: `{name}` has no such heading or id");
        let mut gone = Gone::new(predicate, "no such anchor", Some(help));
        gone.edits
            .extend(renamed.and_then(|(new, _)| self.edit_to(new)));
        Ok(gone)
    }
}
