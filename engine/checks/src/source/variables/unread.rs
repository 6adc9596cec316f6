//! A variable that an example file or a Compose service sets is read by something.

use std::collections::HashSet;
use std::sync::Arc;

use truth_code::facts::Variable;
use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::judgement::Judgement;
use truth_model::source_map::SourceFile;
use truth_model::span::Span;
use truth_model::words;
use truth_observe::history::{CitingDocument, CommitId, Item};
use truth_observe::search::{Search, SearchScope, Term};
use truth_observe::{ObserveError, Observed, Pending};
use truth_syntax::text::contains_any;
use truth_syntax::{paths, wildcard};

use super::successor::{is_slip, says_the_same, shares_half, takes_same_value};
use super::{PACKAGE_FILES, Reads, UNSEEN, draft, is_dotenv};
use crate::claim::{Check, Context, Draft};
use crate::references::{Look, View, held_while_line_stood, observed};

/// The lines of one file that set a variable.
pub struct Setter {
    pub name: String,
    /// Each place of the name on those lines. There is at least one.
    pub spans: Vec<Span>,
    /// The other names in its file or its service.
    pub beside: Arc<[String]>,
    /// `B`, if it is a service's `A: ${B}` and no file can give that service more.
    pub value_from: Option<String>,
}

/// A file that sets variables. The source shows only their names.
pub struct Declaring<'a> {
    /// From the root.
    pub path: &'a str,
    pub source: &'a SourceFile,
    /// The file as it is.
    pub text: &'a str,
}

pub(super) struct UnreadClaim {
    pub setter: Setter,
    /// The spans, by their lines.
    lines: Vec<Vec<Span>>,
    position: usize,
    pub citing: Arc<CitingDocument>,
    pub reads: Arc<Reads>,
}

pub fn drafts(file: &Declaring, setters: Vec<Setter>, reads: &Arc<Reads>) -> Vec<Draft> {
    let source = file.source;
    let lines = Vec::from_iter(file.text.lines());
    let line_of = |span: &Span| source.locate(*span).line;
    let cited = setters.iter().map(|setter| {
        (
            setter.name.as_str(),
            lines
                .get(line_of(&setter.spans[0]) - 1)
                .copied()
                .unwrap_or_default(),
        )
    });
    let citing = crate::source::citing(file.path, cited);
    let claim = |(position, setter): (usize, Setter)| {
        let lines = setter
            .spans
            .chunk_by(|left, right| line_of(left) == line_of(right))
            .map(<[Span]>::to_vec)
            .collect();
        let (name, span) = (setter.name.clone(), setter.spans[0]);
        draft(
            &source.name,
            &name,
            "read",
            span,
            UnreadClaim {
                setter,
                lines,
                position,
                citing: citing.clone(),
                reads: reads.clone(),
            },
        )
    };
    setters.into_iter().enumerate().map(claim).collect()
}

/// Such a file may have a name without reading it.
fn only_declares(file: &str) -> bool {
    let name = paths::file_name(file);
    is_dotenv(file)
        || name.contains("compose") && name.contains(".y")
        || name.ends_with(".d.ts")
        || name == "turbo.json"
}

impl Check for UnreadClaim {
    fn is_static(&self) -> bool {
        true
    }

    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        let name = self.setter.name.as_str();
        let is_read = |read: &Variable| {
            read.name.eq_ignore_ascii_case(name)
                || (read.may_have_prefix
                    && name
                        .strip_suffix(&read.name)
                        .is_some_and(|prefix| prefix.ends_with('_')))
        };
        if self.reads.named(name).next().is_some() || self.reads.all().iter().any(is_read) {
            return Ok(Judgement::default());
        }
        let search = context.files.searches.get(&Search {
            term: Term::use_of(name),
            scope: Arc::new(SearchScope {
                only_own: true,
                ..SearchScope::all_in(context.project.root.clone())
            }),
            exhaustive: true,
        });
        let today = View::of_today(context, self.citing.path.as_deref().unwrap_or_default())?;
        let search = search?;
        let slip = self.reads.all().iter().find(|read| self.may_mean(read));
        let mut hits = search.proofs.iter().chain(&search.perhaps);
        let is_in_other_code = hits.any(|hit| !only_declares(&hit.file));
        let is_named_elsewhere = is_in_other_code || self.reads.is_used_by_compose(name);
        // That another service uses a name does not make it right to hand it to this one.
        let is_handed_on = !is_in_other_code
            && self
                .citing
                .path
                .as_deref()
                .is_some_and(|file| !is_dotenv(file));
        if is_named_elsewhere && slip.is_none() && !is_handed_on {
            return Ok(Judgement::default());
        }

        let (held, gaps) = held_while_line_stood(
            &|view| self.resolve(view),
            &self.citing,
            self.position,
            &today,
        )?;

        let unseen =
            ObserveError::worst(search.cut_short.iter().chain(&self.reads.code.gap).cloned());
        let at = |read: &Variable| format!("{}:{}", today.name(&read.place.file), read.place.line);
        let successors = held
            .first()
            .map(|held| self.successors(held, &today, shares_half))
            .transpose()?
            .unwrap_or_default();
        let (help, new_name) = match (held.first(), slip) {
            // Other lines still have this name, so the code may be what is wrong.
            _ if is_named_elsewhere => match successors
                .iter()
                .find(|new| is_handed_on || is_slip(name, &new.name))
            {
                Some(new) => (
                    format!(
                        "{} reads `{}` in its place; correct one of the two",
                        at(new),
                        new.name
                    ),
                    None,
                ),
                None => {
                    let failure = ObserveError::worst(gaps).filter(ObserveError::is_failure);
                    return Ok(Judgement::of(
                        failure.map(|failure| self.undecided(&failure)),
                    ));
                }
            },
            (None, None) => {
                return Ok(match ObserveError::worst(gaps) {
                    Some(gap) if gap.is_failure() || gap.lacks_history() => {
                        self.undecided(&gap).into()
                    }
                    _ => Judgement::no_claim("nothing shows that this project's code ever read it"),
                });
            }
            _ if let Some(unseen) = &unseen => return Ok(self.undecided(unseen).into()),
            _ if let [new] = successors[..] => (
                format!("{} reads `{}` in its place", at(new), new.name),
                Some(&new.name),
            ),
            _ if !successors.is_empty() => (
                format!(
                    "the code reads {} in its place",
                    words::one_of(successors.iter().map(|new| format!("`{}`", new.name)))
                ),
                None,
            ),
            _ if let Some((pattern, place)) = self
                .reads
                .code
                .facts()
                .variable_gaps
                .iter()
                .find(|(pattern, _)| pattern != "*" && wildcard::matches(pattern, name)) =>
            {
                let why = format!(
                    "{}:{} reads a name of the form `{pattern}`",
                    today.name(&place.file),
                    place.line
                );
                return Ok(self
                    .undecided(
                        &ObserveError::unavailable(why)
                            .with_remedy("remove the line, if that is not it"),
                    )
                    .into());
            }
            (_, Some(slip)) => (
                format!("did you mean `{}`, which {} reads?", slip.name, at(slip)),
                None,
            ),
            (Some(held), None) => {
                match observed(self.may_be_of_library(held.file(), &today))? {
                    Observed::Seen(true) => {
                        return Ok(Judgement::no_claim("a library may read it"));
                    }
                    Observed::Seen(false) => {}
                    Observed::Unseen(gap) => return Ok(self.undecided(&gap).into()),
                }
                let item = Item::Declared(Term::definition_of(self.spelling(name, held.file())));
                let when = held
                    .deletion(item)?
                    .map(|deletion| format!(", and stopped {}", CommitId::when(deletion.commit)));
                (
                    format!(
                        "`{}` read it{}; remove the line",
                        held.view.name(held.file()),
                        when.unwrap_or_default()
                    ),
                    None,
                )
            }
        };
        // Each package that read it may have gone its own way.
        let readers = held
            .first()
            .map(|held| self.readers(held))
            .unwrap_or_default();
        let packages =
            HashSet::<&str>::from_iter(readers.iter().map(|file| self.reads.package_of(file)));
        let sure = held
            .first()
            .map(|held| self.successors(held, &today, says_the_same))
            .transpose()?;
        let new_name = new_name.filter(|new| {
            sure.iter().flatten().any(|read| read.name == **new)
                && packages.len() == 1
                && !self.setter.beside.contains(new)
                && takes_same_value(name, new)
        });
        let finding = |spans: &Vec<Span>| {
            let finding = Finding::new(Code::EnvUnread, format!("no code reads `{name}`"))
                .at(spans[0])
                .label("not read")
                .help(&help);
            let edits = new_name
                .into_iter()
                .flat_map(|new| spans.iter().map(move |span| (*span, new)));
            edits.fold(finding, |finding, (span, new)| {
                finding.replace_within(span, name, new.clone())
            })
        };
        Ok(Judgement::of(self.lines.iter().map(finding)))
    }
}

impl UnreadClaim {
    fn undecided(&self, why: &ObserveError) -> Finding {
        let mut finding = UNSEEN.finding(
            why,
            &format!("whether any code reads `{}`", self.setter.name),
        );
        finding.is_incidental = !why.lacks_history();
        finding
    }

    /// Whether the line may be meant to set this variable.
    fn may_mean(&self, read: &Variable) -> bool {
        let Setter {
            name,
            beside,
            value_from,
            ..
        } = &self.setter;
        let is_of_same_program = || {
            let mut others = beside.iter().flat_map(|other| self.reads.named(other));
            others.any(|other| other.place.file == read.place.file)
        };
        (is_slip(name, &read.name)
            || value_from.as_ref() == Some(&read.name) && is_of_same_program())
            && !beside.contains(&read.name)
    }

    /// Whether the project depends on a package with the name's first word, as `langchain-openai` is for `OPENAI_API_KEY`.
    /// Or the file that read it now leaves that to a library, as in `Redis.fromEnv()`.
    fn may_be_of_library(&self, reader: &str, today: &View) -> Look<bool> {
        if contains_any(
            today.text(reader)?.unwrap_or_default(),
            &["romEnv(", "from_env("],
        ) {
            return Ok(true);
        }
        let Some(start) = words::in_name(&self.setter.name).into_iter().next() else {
            return Ok(false);
        };
        let files = PACKAGE_FILES.iter().flat_map(|name| today.named(name));
        let texts = today.texts(files)?;
        let is_named_so = |line: &str| {
            let package = line
                .trim_start_matches([' ', '\t', '"', '\'', '@'])
                .trim_start_matches("gem '")
                .split([' ', '"', '\'', '=', '>', '<', '[', '~'])
                .next()
                .unwrap_or_default();
            package.split('/').any(|part| {
                part.split(['-', '.']).any(|word| word == start) || part.replace('-', "") == start
            })
        };
        Ok(texts
            .iter()
            .flat_map(|(_, text)| text.lines())
            .any(is_named_so))
    }
}
