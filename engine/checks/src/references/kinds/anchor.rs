//! An anchor in a Markdown page.

use std::sync::Arc;

use truth_model::dictionary::Dictionary;
use truth_observe::history::{CommitId, Item, Place};
use truth_syntax::markdown::{Anchors, SlugStyle};
use truth_syntax::paths;

use super::link;
use super::path::CitedPath;
use crate::references::decide::Clues;
use crate::references::edit::Edit;
use crate::references::gather::last_held;
use crate::references::look::Look;
use crate::references::presence::Gone;
use crate::references::reason::{Doubt, Reason};
use crate::references::target::{Fit, Held, Resolution, Target, deletion_of};
use crate::references::view::View;

pub struct Anchor<'a> {
    pub file: &'a CitedPath<'a>,
    pub anchor: &'a str,
}

/// The page that a link leads to, and its anchors.
type Page = (String, Arc<Anchors>);

impl Anchor<'_> {
    fn style(&self) -> Look<SlugStyle> {
        Ok(link::site(self.file)?.map_or(SlugStyle::Forge, |site| site.slug_style(self.file.path)))
    }

    /// The anchor's new name, in a page that has moved.
    pub fn follow_move(&self, position: usize) -> Look<Option<Edit>> {
        let held = last_held(self, self.file.citing, position)?;
        let style = self.style()?;
        Ok(self
            .renamed(held.as_ref())?
            .and_then(|(new, _)| edit_to(new, style)))
    }

    /// What the heading became, and when.
    fn renamed(&self, held: Option<&Held>) -> Look<Option<(Place, Option<CommitId>)>> {
        let item = Item::Anchor(self.style()?, self.anchor.to_owned());
        let deletion = deletion_of(held, item)?;
        Ok(deletion.and_then(|deletion| Some((deletion.successor.clone()?, deletion.commit))))
    }

    fn page(&self, view: &View) -> Look<Option<Page>> {
        let page = match self.file.resolve(view)? {
            Resolution::Found(found) if paths::is_markdown(&found.files[0]) => {
                found.files[0].clone()
            }
            _ => return Ok(None),
        };
        let style = self.style()?;
        let parse = |text| view.parsed(text, style, || Anchors::of(text, style));
        Ok(view.text(&page)?.map(|text| (page, parse(text))))
    }
}

fn edit_to(new: Place, style: SlugStyle) -> Option<Edit> {
    let slug = new.name;
    // Unknown generators differ on accents and on punctuation between words.
    let is_certain = style != SlugStyle::Unknown || (slug.is_ascii() && !slug.contains("--"));
    (is_certain && !new.is_guess).then_some(Edit::Anchor(slug))
}

impl Target for Anchor<'_> {
    fn resolve(&self, view: &View) -> Look<Resolution> {
        let Some((page, anchors)) = self.page(view)? else {
            return Ok(Resolution::NoClaim(Reason::MayBeOnSite));
        };
        if anchors.has(self.anchor) {
            return Ok(Resolution::at(page, Fit::Exact));
        }
        if self.anchor.contains(['<', '{', '$', '…']) {
            return Ok(Resolution::NoClaim(Reason::Pattern));
        }
        let is_label = match link::site(self.file)? {
            Some(site) if view.past.is_none() => site.has_label(self.anchor, view)?,
            _ => false,
        };
        Ok(if is_label {
            Resolution::NoClaim(Reason::MayBeOnSite)
        } else {
            Resolution::Missing
        })
    }

    fn clues(&self, held: Option<&Held>) -> Look<Clues> {
        let citing = self.file.citing;
        let page = self.page(citing.today)?;
        let mut clues = Clues {
            // A generator writes `#ideas-ada` where it needs some address and has none.
            is_followed: !citing.may_be_copy() && !citing.is_generated,
            ..Clues::default()
        };
        if let Some((site, (page, anchors))) = link::site(self.file)?.zip(page) {
            // Extensions make such anchors, as `__tabbed_1_2`, `fn:1` and `shop.Cart.add`.
            let is_generated = self.anchor.starts_with("__") || self.anchor.contains([':', '.']);
            let has_more = is_generated || (site.is_unknown() && page.ends_with(".mdx"));
            clues.is_followed &= !has_more && !anchors.has_includes;
            // The heading may have gone into what the page includes.
            let had_includes = match held {
                Some(held) => self
                    .page(&held.view)?
                    .is_some_and(|(_, old)| old.has_includes),
                None => true,
            };
            clues.doubt = (anchors.has_includes && !had_includes).then_some(Doubt::MayBeOnSite);
        }
        Ok(clues)
    }

    fn describe(&self, held: Option<&Held>) -> Look<Gone> {
        let today = self.file.citing.today;
        let (style, renamed) = (self.style()?, self.renamed(held)?);
        let page = self.page(today)?;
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
                    .cached((page.clone(), style), slugs)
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
            .extend(renamed.and_then(|(new, _)| edit_to(new, style)));
        Ok(gone)
    }
}
