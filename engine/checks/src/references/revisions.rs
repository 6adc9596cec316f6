//! What the revisions of a document, or of a folder, say about a reference to something that is gone.

use std::collections::{HashMap, HashSet};

use truth_model::source_map::{Quote, SourceMap};
use truth_model::words;
use truth_observe::history::Role;
use truth_observe::{Observed, Pending};
use truth_syntax::markdown::{Mention, Wording, is_about_development, mentions};
use truth_syntax::paths;

use super::look::observed;
use super::target::{Citing, Held};

/// A shorter line says too little to tell whether it is a new one.
const MIN_WORDS_OF_SENTENCE: usize = 4;

/// Whether words such as "not" or "old" came after the last commit at which it held.
pub fn is_negated_since(mention: &Mention, held: &Held) -> Result<bool, Pending> {
    let view = &held.view;
    if mention.wording < Wording::Negated || mention.is_followed() {
        return Ok(false);
    }
    // Without the old text, the finding stands.
    let Observed::Seen(text) = observed(view.text(view.document))? else {
        return Ok(false);
    };
    let wordings = text.map(|text| view.parsed(text, (), || strongest_wordings(text)));
    let then = wordings.and_then(|wordings| wordings.get(&mention.text).copied());
    // The author of a rebased line saw a commit that does not have it.
    let is_as_authored = view
        .past
        .as_ref()
        .is_some_and(|past| past.role == Role::WroteLine);
    Ok(then.map_or(!is_as_authored, |then| {
        then < mention.wording.min(Wording::Old)
    }))
}

/// Whether today's line is a new sentence: no passage that cited it at that commit has its words. A
/// line that was only wrapped anew, or corrected a little, is still the line that it was.
pub fn is_new_sentence(citing: Citing, held: &Held) -> Result<bool, Pending> {
    let (view, mention) = (&held.view, citing.mention);
    if !citing.is_for_people()
        || mention.is_followed()
        || view
            .past
            .as_ref()
            .is_none_or(|past| past.role != Role::HadReference)
    {
        return Ok(false);
    }
    let Observed::Seen(Some(text)) = observed(view.text(view.document))? else {
        return Ok(false);
    };
    let own_words: HashSet<String> =
        HashSet::from_iter(words::in_name(&citing.line.replace(&mention.text, " ")));
    // One new word such as "if" or "not" may change what a page says of it.
    let allowed = if mention.wording == Wording::Plain {
        own_words.len() / 2
    } else {
        0
    };
    let is_same = |passage: &str| {
        let old_words = HashSet::from_iter(words::in_name(passage));
        own_words.difference(&old_words).count() <= allowed
    };
    let text = text.replace("\r\n", "\n");
    let mut passages = text
        .split("\n\n")
        .filter(|passage| passage.contains(&mention.text))
        .peekable();
    Ok(own_words.len() >= MIN_WORDS_OF_SENTENCE
        && passages.peek().is_some()
        && !passages.any(is_same))
}

/// Plans and reports are written once, whatever they are named. A manual gets revised.
pub fn is_left_behind(citing: Citing, position: usize, held: &Held) -> Result<bool, Pending> {
    let may_be_record = citing.is_for_people()
        && !citing.is_in_readme()
        && !is_about_development(paths::file_name(citing.today.document))
        && !citing.mention.is_followed();
    let (history, gap) = citing
        .today
        .context
        .history
        .documents
        .get(&citing.document.citing)?
        .with_gap();
    Ok(may_be_record
        && gap.is_none()
        && held
            .view
            .snapshot()
            .is_some_and(|then| history.is_left_behind(position, then.commit)))
}

/// Whether a folder of documents has had wholly other ones from one of these commits to the next.
pub fn have_files_come_and_gone(held: &[Held]) -> bool {
    let has_other_files = |[newer, older]: &[Held; 2]| {
        let mut files = older.view.files_under(older.file()).peekable();
        newer.file() == older.file()
            && files.peek().is_some()
            && files.all(|file| paths::is_markdown(file) && !newer.view.has(file))
    };
    held.array_windows().any(has_other_files)
}

fn strongest_wordings(text: &str) -> HashMap<String, Wording> {
    let mut sources = SourceMap::default();
    let mut wordings = HashMap::new();
    for mention in mentions(sources.add(String::new(), text.to_owned(), Quote::Prose)) {
        let strongest: &mut Wording = wordings.entry(mention.text).or_default();
        *strongest = mention.wording.max(*strongest);
    }
    wordings
}
