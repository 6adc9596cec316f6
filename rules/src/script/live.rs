//! Tells whether a script may call a function that reads more than the project's files.
//!
//! This reads the text, because rhai's walk over a syntax tree skips the arguments of methods. So a
//! call in a comment counts too, which errs on the safe side.

use super::text::is_word_char;
use crate::functions;

/// `Fn("env")` makes a function from a string, and the script may compute that string.
const FUNCTION_FROM_STRING: &str = "Fn";

/// rhai's methods that take a function's name in place of a closure, as in `names.map("env")`.
const TAKE_FUNCTION_NAME: &[&str] = &[
    "all",
    "dedup",
    "drain",
    "filter",
    "index_of",
    "map",
    "reduce",
    "reduce_rev",
    "retain",
    "some",
    "sort",
];

pub fn may_call_live_function(code: &str) -> bool {
    let is_called = |name| calls_of(name, code).next().is_some();
    let may_be_given_name =
        |method| calls_of(method, code).any(|call| !call.has_no_name_argument());
    functions::live_functions().any(is_called)
        || is_called(FUNCTION_FROM_STRING)
        || TAKE_FUNCTION_NAME.iter().copied().any(may_be_given_name)
}

/// A place in the code that looks like a call.
struct Call<'a> {
    is_method: bool,
    /// The code after the function's name.
    rest: &'a str,
}

impl Call<'_> {
    /// True for `.sort()` and for `.map(|item| …)`.
    fn has_no_name_argument(&self) -> bool {
        let arguments = self.rest.strip_prefix('(').map(str::trim_start);
        self.is_method && arguments.is_some_and(|arguments| arguments.starts_with([')', '|']))
    }
}

fn calls_of<'a>(name: &'a str, code: &'a str) -> impl Iterator<Item = Call<'a>> {
    code.match_indices(name).filter_map(move |(start, _)| {
        let before = &code[..start];
        let rest = code[start + name.len()..].trim_start();
        // `name!(…)` is a call too, and a comment may stand before the bracket.
        let opens_call = ["(", "!", "//", "/*"]
            .iter()
            .any(|opener| rest.starts_with(opener));
        let is_call = opens_call && !before.ends_with(is_word_char);
        is_call.then(|| Call {
            is_method: before.ends_with('.'),
            rest,
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_that_only_reads_files_calls_no_live_function() {
        for code in [
            r#"read_text(".env").contains("processes")"#,
            r#"read_yaml("ci.yml").env.CI == "1""#,
            r#"tracked_files().filter(|path| exists(path)).sort()"#,
            r#"fn dotenv(path) { dotenv_names(path) }"#,
        ] {
            assert!(!may_call_live_function(code), "{code}");
        }
    }

    #[test]
    fn a_direct_or_an_indirect_call_may_be_live() {
        for code in [
            r#"processes().is_empty()"#,
            r#"listeners ().is_empty()"#,
            r#"claims/* all */().is_empty()"#,
            r#"text.contains(env("HOME"))"#,
            r#"`${"HOME".env()}`"#,
            r#"env!("HOME")"#,
            r#"Fn("e" + "nv").call("HOME")"#,
            r#"["HOME"].map(params.function)"#,
            r#"map(["HOME"], "env")"#,
        ] {
            assert!(may_call_live_function(code), "{code}");
        }
    }
}
