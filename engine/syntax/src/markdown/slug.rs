//! How each renderer makes an anchor of a heading.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The variation selector and the keycap. Whether they are kept differs from forge to forge.
pub(super) const EMOJI_MARKS: [char; 2] = ['\u{fe0f}', '\u{20e3}'];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SlugStyle {
    /// As GitHub, which also finds an anchor in any letter case.
    Forge,
    /// GitHub's slugs on a site: Docusaurus, Hugo, mdBook and MyST.
    GitHub,
    /// MkDocs.
    PythonMarkdown,
    VitePress,
    /// The renderer is not known, or is set to slugs of its own. Only letters and digits count.
    Unknown,
}

impl SlugStyle {
    pub const ALL: [Self; 5] = [
        Self::Forge,
        Self::GitHub,
        Self::PythonMarkdown,
        Self::VitePress,
        Self::Unknown,
    ];

    pub fn slug(self, heading: &str) -> String {
        let lower_case = heading.to_lowercase();
        match self {
            Self::Forge | Self::GitHub | Self::Unknown => {
                let is_kept = |&char: &char| {
                    let is_part_of_letter = is_combining_mark(char) && !EMOJI_MARKS.contains(&char);
                    char.is_alphanumeric() || is_part_of_letter || matches!(char, '-' | '_' | ' ')
                };
                let kept: String = lower_case.chars().filter(is_kept).collect();
                kept.replace(' ', "-")
            }
            Self::PythonMarkdown => {
                let is_kept = |char: &char| char.is_ascii_alphanumeric() || "-_ ".contains(*char);
                let kept: String = lower_case.nfkd().filter(is_kept).collect();
                with_single_hyphens(&kept.trim().replace(' ', "-"))
            }
            Self::VitePress => {
                let is_sign = |char: char| {
                    char.is_whitespace() || char.is_ascii_punctuation() || "“”‘’".contains(char)
                };
                let is_accent = |char: &char| ('\u{300}'..='\u{36f}').contains(char);
                let plain: String = lower_case.nfkd().filter(|char| !is_accent(char)).collect();
                let slug = with_single_hyphens(&plain.replace(is_sign, "-"));
                let slug = slug.trim_matches('-');
                let starts_with_digit = slug.starts_with(|char: char| char.is_ascii_digit());
                format!("{}{slug}", if starts_with_digit { "_" } else { "" })
            }
        }
    }

    /// The anchor of a heading whose slug `earlier` headings have too.
    pub(super) fn numbered(self, slug: &str, earlier: usize) -> String {
        match (self, earlier) {
            (Self::PythonMarkdown, _) if slug.is_empty() => format!("_{}", earlier + 1),
            (_, 0) => slug.to_owned(),
            (Self::PythonMarkdown, _) => format!("{slug}_{earlier}"),
            _ => format!("{slug}-{earlier}"),
        }
    }

    /// What is compared of an anchor and of an id.
    pub(crate) fn comparable(self, anchor: &str) -> String {
        match self {
            Self::Forge => {
                let lower_case = anchor.to_lowercase().replace(EMOJI_MARKS, "");
                lower_case.trim_start_matches("user-content-").to_owned()
            }
            // Most generators spell `é` as `e`, so accents are split off and dropped.
            Self::Unknown => {
                let lower_case = anchor.to_lowercase();
                let letters = lower_case.nfkd().filter(|char| char.is_alphanumeric());
                letters.collect()
            }
            _ => anchor.replace(EMOJI_MARKS, "").nfc().collect(),
        }
    }
}

fn with_single_hyphens(text: &str) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    chars.dedup_by(|next, previous| *next == '-' && *previous == '-');
    chars.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::SlugStyle::*;

    #[test]
    fn each_renderer_has_its_own_slugs() {
        for (style, heading, expected) in [
            (GitHub, "Café & more (v2)", "café--more-v2"),
            (PythonMarkdown, "Café & more (v2)", "cafe-more-v2"),
            (PythonMarkdown, "安装", ""),
            (VitePress, "1. a_b.c()", "_1-a-b-c"),
        ] {
            assert_eq!(style.slug(heading), expected, "{style:?}");
        }
    }
}
