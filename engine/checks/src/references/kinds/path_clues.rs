//! What a path's own text and today's files say about one that is missing.

use truth_model::words;
use truth_observe::search::Term;
use truth_syntax::markdown::{PathForm, Wording};
use truth_syntax::paths;
use truth_syntax::source_code::Language;
use truth_syntax::source_code::symbol::is_near_miss;

use super::path::CitedPath;
use super::{link, places};
use crate::references::citation::DocumentKind;
use crate::references::decide::Clues;
use crate::references::ignored::is_ignored;
use crate::references::look::{Look, yes_or_complete};
use crate::references::nearest::neighbours;
use crate::references::reason::{Doubt, Reason};
use crate::references::target::{Fit, Held};
use crate::references::view::View;

/// Words that people put where a real name would go.
#[rustfmt::skip]
const PLACEHOLDERS: &[&str] = &["foo", "baz", "xx", "xxx", "xxxx", "xyz", "yyyy", "nnn", "nnnn", "filename"];
/// As `PLACEHOLDERS`, but real names have these too.
#[rustfmt::skip]
const STAND_INS: &[&str] = &[
    "bar", "my", "your", "some", "something", "example", "name", "new", "x", "n", "file", "module",
    "feature", "component", "specific",
];
/// What a project of any kind may have at its top, without extensions.
#[rustfmt::skip]
const IN_ANY_PROJECT: &[&str] = &[
    "src", "lib", "app", "bin", "docs", "test", "tests", "scripts", "vendor", "config", "public",
    "data", "main", "index", "setup", "requirements", "pyproject", "package", "package-lock",
    "tsconfig", "cargo", "go", "makefile", "dockerfile", "docker-compose", "compose", "readme",
    "agents", "claude", "gemini", "skill", "settings", "yarn", "poetry",
];

/// Why it says nothing about this project, whatever is there.
pub fn no_claim(cited: &CitedPath) -> Option<Reason> {
    let path = cited.path;
    // `[...slug]` is a real name in some web frameworks.
    let has_ellipsis = path.contains("...") && !path.contains("[...");
    // `*.rs` is about no place in particular.
    let is_loose_glob =
        path.contains('*') && paths::parent(path).trim_matches(['*', '/', '.']).is_empty();
    // `$HOME` is a variable, and `$orderId` a real name in some web frameworks.
    let has_variable = path
        .split('$')
        .skip(1)
        .any(|name| name.starts_with(char::is_uppercase));
    if has_ellipsis || is_loose_glob || has_variable || path.contains(['<', '>', '{', '}', '…']) {
        Some(Reason::Pattern)
    } else if cited.has_fixed_start() || matches!(cited.form, PathForm::Module | PathForm::Snippet)
    {
        None
    } else if path.starts_with('@') && !path.starts_with("@/") && !paths::is_markdown(path) {
        Some(Reason::OtherProgram)
    } else if path.starts_with('~') || (path.starts_with('/') && !cited.tail.contains('/')) {
        // `/users` is a URL or a command more often than a folder at the root.
        Some(Reason::OutsideProject)
    } else {
        is_readers_own(cited).then_some(Reason::ReadersOwn)
    }
}

/// Whether a guide or a skill most likely means a file of the project that its reader is in.
fn is_readers_own(cited: &CitedPath) -> bool {
    let CitedPath {
        citing, tail, form, ..
    } = *cited;
    let today = citing.today;
    if !citing.is_for_any_project() || citing.is_in_readme() && paths::is_to_be_copied(tail) {
        return false;
    }
    let is_generic_name = || {
        let is_own = places::skill_folder(today)
            .is_some_and(|skill| today.tree.has_file(&paths::inside(skill, tail)));
        let is_sample = *form == PathForm::Argument || citing.mention.wording == Wording::Example;
        // A user is told of a bare `mcp.json` to write one, and of a source file to read it.
        let is_settings =
            citing.is_for_users() && !cited.path.starts_with('.') && !is_program_text(tail);
        !is_own
            && (is_sample
                || is_settings
                || cited.path.ends_with('/')
                || today.named(tail).len() > 1
                || is_in_any_project(tail))
    };
    *form == PathForm::Listed
        || tail.contains('*')
        || (!tail.contains('/') && is_generic_name())
        || (citing.is_for_users() && is_in_any_project(tail))
}

fn is_program_text(file: &str) -> bool {
    Language::of(file).is_known()
        && !matches!(
            paths::extension(file),
            Some("json" | "yaml" | "yml" | "toml" | "ini")
        )
}

pub fn is_in_any_project(path: &str) -> bool {
    let is_common = |name: &str| {
        let stem = name.split('.').next().unwrap_or(name);
        IN_ANY_PROJECT.contains(&stem.to_lowercase().as_str())
    };
    // Tools keep their settings under names that start with a dot.
    path.starts_with('.') || path.split('/').all(is_common)
}

pub fn of(cited: &CitedPath, held: Option<&Held>) -> Look<Clues> {
    let today = cited.citing.today;
    let places = places::of(cited, today);
    let mut clues = match held {
        Some(_) => Clues::default(),
        None => never_held(cited, &places)?,
    };
    let on_site = link::site(cited)?;
    let targets = on_site
        .iter()
        .flat_map(|site| site.targets(cited.path, today));
    let pages = targets.flat_map(|target| [format!("{target}.md"), target]);
    let generated = is_generated(&Vec::from_iter(pages.chain(places.clone())), held, today)?;
    let is_drawn = matches!(cited.form, PathForm::Drawn(_));
    let lacks_parent = is_drawn
        && cited.tail.contains('/')
        && places.iter().any(|place| !today.has(paths::parent(place)));
    // So much of its tree is gone that the tree has no place. The other entries say so.
    let is_left_over = is_drawn && held.is_some_and(|held| today.has(held.file()));
    clues.excuse = match generated {
        true => Some(Reason::Generated),
        false => (lacks_parent || is_left_over).then_some(Reason::InMissingParent),
    };
    match held.filter(|_| clues.excuse.is_none()) {
        Some(held) => clues.doubt = doubt(cited, held)?,
        None if link::may_be_served(cited)? => {
            clues.excuse = clues.excuse.or(Some(Reason::MayBeOnSite))
        }
        None => {}
    }
    Ok(clues)
}

fn doubt(cited: &CitedPath, held: &Held) -> Look<Option<Doubt>> {
    if link::may_be_served(cited)? {
        return Ok(Some(Doubt::MayBeOnSite));
    }
    let today = cited.citing.today;
    let was_at_place = places::of(cited, &held.view).contains(&held.found.files[0]);
    if !was_at_place
        && cited.citing.is_for_users()
        && !cited.form.is_followed()
        && held.found.fit != Fit::Exact
    {
        return Ok(Some(Doubt::ReadersOwn));
    }
    if cited.tail.contains('/')
        || was_at_place
        || is_program_text(cited.tail)
        || !today.with_tail(cited.tail).is_empty()
    {
        return Ok(None);
    }
    // A bare name may stand for a kind of file, such as each plan's `tasks.md`, of which git only had samples.
    if held.found.files.len() > 1 {
        return Ok(Some(Doubt::KindOfFile));
    }
    if !paths::has_file_extension(cited.tail) {
        return Ok(None);
    }
    let search = today.search(Term::use_of(cited.tail), true)?;
    let is_in_code = search
        .proofs
        .iter()
        .any(|hit| truth_code::is_searched(&hit.file));
    Ok(yes_or_complete(is_in_code, search.cut_short.as_ref())?.then_some(Doubt::WrittenByProgram))
}

fn is_generated(places: &[String], held: Option<&Held>, today: &View) -> Look<bool> {
    let Some(held) = held else {
        return is_ignored(places, today);
    };
    let file = held.file().to_owned();
    let inside = held.view.files_under(&file).take(1).map(str::to_owned);
    let old_paths: Vec<String> = inside.chain([file.clone()]).collect();
    // What was tracked although git ignored it is not generated for being ignored.
    Ok(is_ignored(&old_paths, today)? && !is_ignored(&old_paths, &held.view)?)
}

/// The place of which the least is missing.
pub fn most_likely<'p>(places: &'p [String], today: &View) -> Option<&'p str> {
    let missing_folders = |place: &&String| {
        paths::folders_above(place)
            .take_while(|folder| !today.has(folder))
            .count()
    };
    places
        .iter()
        .min_by_key(missing_folders)
        .map(String::as_str)
}

fn never_held(cited: &CitedPath, places: &[String]) -> Look<Clues> {
    let CitedPath {
        citing,
        tail,
        path,
        form,
        ..
    } = *cited;
    let today = citing.today;
    // After `cd ~/other`, only history can show that this project is meant.
    let may_be_elsewhere = cited.folder.to_string_lossy().starts_with(['~', '/', '$']);
    let Some(place) = most_likely(places, today)
        .filter(|_| !citing.may_be_copy() && !may_be_elsewhere && !path.contains('*'))
    else {
        return Ok(Clues::default());
    };
    let is_file = paths::has_file_extension(tail);
    let has_folder = tail.contains('/') && today.has(paths::parent(place));
    let has_first_folder = tail.split_once('/').is_some_and(|(_, rest)| {
        places
            .iter()
            .filter_map(|place| place.strip_suffix(rest))
            .any(|first| today.has(first.trim_end_matches('/')))
    });
    // As against two words such as `and/or`.
    let is_plainly_path = is_file
        || path.ends_with('/')
        || path.starts_with('.')
        || (tail.matches('/').count() >= 2
            && paths::file_name(tail)
                .chars()
                .all(|char| char != '.' && !char.is_uppercase()));
    // A folder that is there is no placeholder, whatever its name.
    let existing = paths::folders_above(place)
        .find(|folder| today.has(folder))
        .unwrap_or_default();
    let missing = &place[existing.len()..];
    let is_placeholder = is_placeholder(missing);
    let reads_as_example = is_placeholder || has_any_word(missing, STAND_INS);
    let is_in_own_skill = places::skill_folder(today)
        .is_some_and(|skill| !skill.is_empty() && paths::is_within(place, skill));

    let is_followed = match form {
        PathForm::Link | PathForm::Url(_) => {
            !is_placeholder && link::is_followed(cited, has_first_folder)?
        }
        // `@acme/shop.js` is a package.
        PathForm::Import => {
            (paths::is_markdown(tail) || has_first_folder)
                && !is_placeholder
                && citing.kind() == DocumentKind::Instructions
        }
        PathForm::RuleLink => {
            is_file && !is_placeholder && citing.mention.wording != Wording::Example
        }
        PathForm::Behind(_) => is_file && !reads_as_example,
        PathForm::Module => cited.has_fixed_start(),
        PathForm::BookInclude => is_file && !is_placeholder,
        // Its base folder is a setting, which a real first folder makes plain.
        PathForm::Snippet => has_first_folder && is_file,
        PathForm::Hook { .. } => !path.contains('$'),
        PathForm::Program => {
            let runs_from_here = path.starts_with("./") && cited.folder.as_os_str().is_empty();
            let is_own = citing.is_about_project() || is_in_own_skill && has_folder;
            is_own
                && !path.starts_with('/')
                && is_file
                && (has_first_folder || runs_from_here)
                && !reads_as_example
                && citing.mention.wording == Wording::Plain
        }
        _ => false,
    };
    let is_page_to_read = || {
        paths::is_markdown(tail)
            && citing
                .line
                .to_lowercase()
                .contains(&format!("see `{}`", tail.to_lowercase()))
    };
    let is_cited_as_path = match form {
        PathForm::CodeSpan if !tail.contains('/') => is_page_to_read(),
        PathForm::CodeSpan | PathForm::Import | PathForm::Program => has_folder,
        PathForm::Drawn(_) => {
            citing.kind() == DocumentKind::Instructions && today.has(paths::parent(place))
        }
        _ => false,
    };
    // Tools keep files of many optional kinds in their dot folders.
    let is_in_tool_folder =
        place.starts_with('.') && !is_in_own_skill && !place.starts_with(".github/workflows/");
    let is_for_agent = citing.kind() == DocumentKind::Instructions || is_in_own_skill;
    // What a sample command is given may be made up, with any common name.
    let is_sample_argument = matches!(form, PathForm::Argument | PathForm::Word) && !is_for_agent;
    let is_near_miss = !matches!(form, PathForm::Listed | PathForm::Drawn(_))
        && (has_misspelt_name(cited, place)
            || (has_first_folder
                && citing.mention.wording < Wording::Example
                && !is_sample_argument
                && !is_in_tool_folder
                && has_wrong_folder(cited, place)));
    // No reader's project, and no made-up example, has so much of this project's layout.
    let is_deep_in_project = place == tail
        && is_file
        && existing.matches('/').count() >= 2
        && citing.kind() != DocumentKind::Skill
        && match form {
            PathForm::Argument | PathForm::Program => true,
            // A list of files may tell of those that went.
            PathForm::Drawn(_) => false,
            _ => today.named(paths::file_name(place)).len() == 1,
        };
    Ok(Clues {
        is_followed,
        is_near_miss,
        is_in_real_folder: (is_for_agent && is_cited_as_path || is_deep_in_project)
            && is_plainly_path
            && !is_in_tool_folder
            && !path.starts_with('/'),
        is_placeholder: is_placeholder || (reads_as_example && !is_near_miss),
        ..Clues::default()
    })
}

/// Whether a real path differs from this one by one slip, in one of its names.
fn has_misspelt_name(cited: &CitedPath, place: &str) -> bool {
    let today = cited.citing.today;
    let steps = std::iter::once(place).chain(paths::folders_above(place));
    let Some(wrong) = steps.take_while(|step| !today.has(step)).last() else {
        return false;
    };
    // Only the names that the reference gives count towards its length.
    let start = place.len().saturating_sub(cited.tail.len());
    let is_like = |other: &String| {
        let real = format!("{other}{}", &place[wrong.len()..]);
        let is_in_folder = cited.tail.contains('/');
        let is_spelt_otherwise = is_in_folder && simplified(place) == simplified(&real);
        // `index.js` beside `index.ts` is another file.
        let is_same_sort =
            paths::extension(place) == paths::extension(&real) || !paths::has_file_extension(place);
        let is_slip = is_same_sort
            && real
                .get(start..)
                .is_some_and(|real| is_near_miss(&place[start..], real));
        (is_spelt_otherwise || is_slip) && today.has(&real)
    };
    place.is_char_boundary(start) && neighbours(wrong, today.tree).iter().any(is_like)
}

fn simplified(path: &str) -> String {
    path.to_lowercase().replace('_', "-")
}

/// Whether the one file of this name is in another folder below the same top one.
fn has_wrong_folder(cited: &CitedPath, place: &str) -> bool {
    let (citing, today) = (cited.citing, cited.citing.today);
    let top = paths::folders_above(place)
        .filter(|folder| place.len() - folder.len() < cited.tail.len())
        .last();
    let mut namesakes = today.named(paths::file_name(place));
    namesakes.retain(|path| top.is_some_and(|top| paths::is_within(path, top)));
    // A folder's name says less, so its path may only lack a step, or have one too many.
    let has_steps_of = |longer: &str, shorter: &str| {
        let mut steps = longer.split('/');
        shorter
            .split('/')
            .all(|step| steps.any(|other| other == step))
    };
    namesakes.retain(|path| {
        paths::has_file_extension(place) || has_steps_of(path, place) || has_steps_of(place, path)
    });
    let is_beside = namesakes
        .iter()
        .any(|path| paths::parent(path) == paths::parent(today.document));
    (citing.is_about_project() || citing.kind() == DocumentKind::Skill)
        && cited.tail.matches('/').count() >= 2
        && (namesakes.len() == 1 || is_beside)
}

/// Whether no real file would have this path.
fn is_placeholder(path: &str) -> bool {
    path.contains(['[', '$']) || path.contains("path/to") || has_any_word(path, PLACEHOLDERS)
}

fn has_any_word(text: &str, list: &[&str]) -> bool {
    words::in_name(text)
        .iter()
        .any(|word| list.contains(&word.as_str()))
}

/// Whether a task's name reads as made up.
pub fn is_made_up(name: &str) -> bool {
    is_placeholder(name) || has_any_word(name, STAND_INS)
}
