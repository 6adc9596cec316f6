//! Whether a reply matches that of a made-up path.

use percent_encoding::percent_decode_str;
use truth_observe::network::http::Reply;

use super::probe::{Exchange, Probe, ProbeError};

/// Enough words to tell two pages apart, and well short of where a kept body is cut.
const MAX_WORDS: usize = 1500;

impl Probe<'_, '_> {
    /// Whether the replies agree, apart from the echoed path and from what varies by itself.
    pub fn matches(&self, own: &Reply, made_up: &Exchange) -> Result<bool, ProbeError> {
        let other = made_up.reply;
        let has_same_head = own.status == other.status
            && own.allow == other.allow
            && own.media_type == other.media_type;
        if !has_same_head {
            return Ok(false);
        }
        let own_text = self.comparable_text(own);
        let other_text = self.comparable_text(other);
        let own_words = words(&own_text);
        let other_words = words(&other_text);
        if self.words_agree(&own_words, &other_words, |_| false) {
            return Ok(true);
        }

        // Two controls show which words vary by themselves. Both are asked in one round.
        let first = self.control(made_up.method);
        let second = self.second_control(made_up.method);
        let first_text = self.comparable_text(first?.reply);
        let second_text = self.comparable_text(second?.reply);
        let first_words = words(&first_text);
        let second_words = words(&second_text);
        // If two made-up paths get bodies of different shapes, a body tells nothing.
        if first_words.len() != second_words.len() {
            return Ok(true);
        }
        let varies = |index: usize| first_words.get(index) != second_words.get(index);
        Ok(self.words_agree(&own_words, &other_words, varies))
    }

    fn comparable_text(&self, reply: &Reply) -> String {
        let location = reply.location.as_deref().unwrap_or_default();
        let text = format!("{location} {}", reply.body).to_lowercase();
        let path = self.path.without_query();
        let decoded_path = percent_decode_str(path).decode_utf8_lossy();
        if decoded_path == path {
            return text;
        }
        // An echo of the decoded path may have spaces, and so more words than the control's echo.
        text.replace(&decoded_path.to_lowercase(), path)
    }

    fn words_agree(&self, own: &[&str], made_up: &[&str], varies: impl Fn(usize) -> bool) -> bool {
        let has_digit = |word: &str| word.bytes().any(|byte| byte.is_ascii_digit());
        let agree_at = |index: usize| {
            let is_echo = made_up[index].contains(&self.server.made_up_word);
            let are_numbers = has_digit(own[index]) && has_digit(made_up[index]);
            own[index] == made_up[index] || is_echo || are_numbers || varies(index)
        };
        own.len() == made_up.len() && (0..own.len()).all(agree_at)
    }
}

fn words(text: &str) -> Vec<&str> {
    let is_gap = |char: char| char.is_whitespace() || "\"'<>,{}[]()".contains(char);
    text.split(is_gap)
        .filter(|word| !word.is_empty())
        .take(MAX_WORDS)
        .collect()
}
