//! A path that is requested for a route, and the made-up paths that it is compared with.

use std::ops::Range;

/// A route's template with a value for each parameter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ProbePath {
    path: String,
    /// With its `?`, or empty.
    query: String,
    /// Where the last literal word stands in `path`. A control replaces it.
    word: Range<usize>,
    /// Where the last literal word before its first made-up value stands, if a later one is `word`.
    word_before_made_up: Option<Range<usize>>,
    hidden: Vec<HiddenText>,
}

/// A text that came from the environment.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct HiddenText {
    /// An empty text stands for the whole target.
    text: String,
    shown: String,
}

impl ProbePath {
    pub fn new(
        path: String,
        query: String,
        word: Range<usize>,
        word_before_made_up: Option<Range<usize>>,
    ) -> Self {
        Self {
            word_before_made_up: word_before_made_up.filter(|earlier| *earlier != word),
            path,
            query,
            word,
            hidden: Vec::new(),
        }
    }

    pub fn without_query(&self) -> &str {
        &self.path
    }

    pub fn target(&self) -> String {
        format!("{}{}", self.path, self.query)
    }

    /// The same path with a made-up word in place of its last literal one.
    pub fn control(&self, made_up_word: &str) -> String {
        let before = &self.path[..self.word.start];
        let after = &self.path[self.word.end..];
        let needs_own_segment = self.word.is_empty() && !after.is_empty();
        let slash = if needs_own_segment { "/" } else { "" };
        format!("{before}{made_up_word}{slash}{after}")
    }

    /// If the control has a made-up value before its made-up word, a path with an earlier one.
    pub fn earlier_control(&self, made_up_word: &str) -> Option<String> {
        let word = self.word_before_made_up.clone()?;
        Some(
            Self {
                word,
                ..self.clone()
            }
            .control(made_up_word),
        )
    }

    /// Both are escaped already.
    pub fn add_to_query(&mut self, name: &str, value: &str) {
        let separator = if self.query.is_empty() { "?" } else { "&" };
        self.query.extend([separator, name, "=", value]);
    }

    /// The same path with one more, made-up segment.
    pub fn deeper(&self, made_up_word: &str) -> String {
        format!("{}/{made_up_word}", self.path.trim_end_matches('/'))
    }

    /// The same path with its final slash added or dropped. The root has no such twin.
    pub fn slash_twin(&self) -> Option<Self> {
        let path = match self.path.strip_suffix('/') {
            Some("") => return None,
            Some(without_slash) => without_slash.to_owned(),
            None => format!("{}/", self.path),
        };
        Some(Self {
            path,
            ..self.clone()
        })
    }

    /// The same path under another base, if it has a literal word below the old one.
    pub fn rebased(&self, old_base: &str, new_base: &str) -> Option<Self> {
        let below_base = self.path.strip_prefix(old_base)?;
        if !below_base.starts_with('/') || self.word.start <= old_base.len() {
            return None;
        }
        let word_start = self.word.start - old_base.len() + new_base.len();
        Some(Self {
            path: format!("{new_base}{below_base}"),
            word: word_start..word_start + self.word.len(),
            word_before_made_up: None,
            ..self.clone()
        })
    }

    /// Hides a parameter's value that came from the environment.
    pub fn hide_value(&mut self, value: &str, shown: &str) {
        self.hidden.push(HiddenText {
            text: value.to_owned(),
            shown: shown.to_owned(),
        });
    }

    pub fn hidden_values(&self) -> impl Iterator<Item = &str> {
        self.hidden
            .iter()
            .map(|hidden| hidden.text.as_str())
            .filter(|text| !text.is_empty())
    }

    /// Hides a whole path that came from the environment, and every path that is made from it.
    pub fn hide_as(&mut self, shown: &str) {
        self.hidden = vec![HiddenText {
            text: String::new(),
            shown: shown.to_owned(),
        }];
    }

    /// The path without its query, as it may be shown.
    pub fn shown(&self) -> String {
        self.show(&self.path)
    }

    /// A target that was made from this path, as it may be shown.
    pub fn show(&self, target: &str) -> String {
        let mut shown = target.to_owned();
        for hidden in &self.hidden {
            shown = if hidden.text.is_empty() {
                hidden.shown.clone()
            } else {
                shown.replace(&hidden.text, &hidden.shown)
            };
        }
        shown
    }
}
