//! Signs that a name or a path in the docs is right, although the project has lost its own of it.

use truth_model::words;
use truth_observe::search::Term;
use truth_observe::{Observed, Pending};
use truth_syntax::markdown::Mentioned;
use truth_syntax::paths;
use truth_syntax::source_code::{Certainty, Hit, definition};

use super::{Citation, CitedClaim, Genre, Reading, Reason};
use crate::claim::Context;
use crate::memory::MemoryKind;

/// Libraries read these, so a program heeds them without naming them.
#[rustfmt::skip]
const COMMON_VARIABLES: &[&str] = &[
    "NO_COLOR", "FORCE_COLOR", "CLICOLOR", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "ALL_PROXY",
    "XDG_", "LC_", "SSL_CERT_", "NODE_", "RUST_LOG", "AWS_", "AZURE_", "GOOGLE_APPLICATION_",
    "OTEL_", "GITHUB_TOKEN",
];

/// The code in such a folder is a sample of a user's project, or is somebody else's.
#[rustfmt::skip]
const SAMPLE_FOLDERS: &[&str] = &[
    "example", "examples", "demo", "demos", "sample", "samples", "starters", "templates", "themes",
    "playground", "cookbook",
];

impl CitedClaim {
    /// Whether the file is in a sample that the document is not a part of. That the sample had a
    /// name says nothing of what the docs mean by it.
    pub(super) fn is_in_other_sample(
        &self,
        file: &str,
        citation: &Citation,
        context: &Context,
    ) -> bool {
        let document = self.document(context.project).unwrap_or_default();
        let is_sample = |folder: &&str| SAMPLE_FOLDERS.contains(&paths::file_name(folder));
        let sample = paths::folders_above(file).filter(is_sample).last();
        citation.genre != Genre::Instructions
            && sample.is_some_and(|folder| !document.starts_with(folder))
    }

    /// `word` is the symbol or the flag that the code has lost.
    pub(super) fn unless_borrowed(
        &self,
        word: &str,
        citation: &Citation,
        context: &Context,
    ) -> Result<Option<Reading>, Pending> {
        if let Mentioned::Flag { program, .. } = &citation.what {
            if let Some(program) = program
                && !is_own_program(program, context)?
            {
                return Ok(Some(Reading::LeftOut(Reason::OtherProgram)));
            }
            // A parser may make its flags of the names of settings.
            let name = word.trim_start_matches('-');
            if words::in_name(name).len() > 1 {
                return self.unless_code_names(&name.replace('-', "_"), context);
            }
            return Ok(None);
        }
        // A provider's own library reads its key.
        if let Some(provider) = word.strip_suffix("_API_KEY")
            && package_files_may_have(&[provider.to_lowercase()], context)?
        {
            return Ok(Some(Reading::LeftOut(Reason::NamedByCode)));
        }
        let is_plain_word = word.chars().all(|char| char.is_lowercase());
        let is_common = COMMON_VARIABLES.iter().any(|start| word.starts_with(start));
        let reason = if is_common || (is_plain_word && citation.is_for_users) {
            Some(Reason::NeverDeclared)
        } else if citation.is_for_users && self.is_defined_by_example(word, context)? {
            Some(Reason::DefinedByExample)
        } else {
            None
        };
        Ok(reason.map(Reading::LeftOut))
    }

    pub(super) fn unless_code_names(
        &self,
        text: &str,
        context: &Context,
    ) -> Result<Option<Reading>, Pending> {
        let reference = self.reference(MemoryKind::Symbol, text, false);
        let whole_text = Term::Symbol {
            name: text.to_owned(),
            owner: None,
            defined: false,
        };
        let result = reference.search(whole_text, context)?;
        Ok(match &result.cut_short {
            _ if !result.proofs.is_empty() => Some(Reading::LeftOut(Reason::NamedByCode)),
            gap => gap.as_ref().map(Reading::unseen),
        })
    }

    fn is_defined_by_example(&self, name: &str, context: &Context) -> Result<bool, Pending> {
        let document = context.files.texts.get(&*self.citations.document)?;
        let text = document
            .for_hint()
            .and_then(Option::as_deref)
            .unwrap_or_default();
        let defines = |(start, _)| {
            let hit = Hit {
                path: "",
                text: text.as_bytes(),
                range: start..start + name.len(),
            };
            hit.is_whole(false) && definition::certainty(&hit) == Certainty::Yes
        };
        // `API_URL = …` sets a variable that the program reads.
        Ok(name.contains(char::is_lowercase) && text.match_indices(name).any(defines))
    }
}

/// Whether a file or a folder of the project is named after it, or a package file installs it.
fn is_own_program(program: &str, context: &Context) -> Result<bool, Pending> {
    let tree = context.files.tree.get(&())?;
    let spellings = [
        program.to_owned(),
        program.replace('-', "_"),
        format!("{program}.js"),
        format!("{program}.ts"),
    ];
    if program.contains('/') || spellings.iter().any(|name| !tree.named(name).is_empty()) {
        return Ok(true);
    }
    package_files_may_have(
        &[
            format!("\"{program}\""),
            format!("\n{program} ="),
            format!("/{program}\n"),
        ],
        context,
    )
}

/// Whether one of the package files at the top has one of these texts, or cannot be read.
fn package_files_may_have(marks: &[String], context: &Context) -> Result<bool, Pending> {
    let tree = context.files.tree.get(&())?;
    let is_package_file = |file: &&String| {
        matches!(paths::extension(file), Some("toml" | "mod")) || *file == "package.json"
    };
    let files = tree.children("").iter().filter(is_package_file);
    let texts = context
        .files
        .texts
        .get_all(files.map(|file| context.project.root.join(file)))?;
    let may_name_it = |text: &Observed<Option<String>>| match text {
        Observed::Seen(text) => text
            .iter()
            .any(|text| marks.iter().any(|mark| text.contains(mark))),
        Observed::Unseen(_) => true,
    };
    Ok(texts.into_iter().any(may_name_it))
}
