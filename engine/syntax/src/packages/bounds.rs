//! A range of versions, such as `>=1.22, <2`, in whatever order the caller has.

use std::cmp::Ordering;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operator {
    Equal,
    NotEqual,
    AtLeast,
    AtMost,
    Above,
    Below,
}

/// The longer spellings come first.
#[rustfmt::skip]
const SPELLINGS: [(&str, Operator); 9] = [
    (">=", Operator::AtLeast), ("<=", Operator::AtMost), ("!=", Operator::NotEqual), ("==", Operator::Equal),
    (">>", Operator::Above), ("<<", Operator::Below), (">", Operator::Above), ("<", Operator::Below),
    ("=", Operator::Equal),
];

impl Operator {
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Equal => order.is_eq(),
            Self::NotEqual => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::AtMost => order.is_le(),
            Self::Above => order.is_gt(),
            Self::Below => order.is_lt(),
        }
    }
}

/// One of the lists must hold as a whole.
#[derive(Clone, Debug)]
pub struct Bounds(Vec<Vec<(Operator, String)>>);

impl Bounds {
    pub fn parse(text: &str) -> Option<Self> {
        text.split("||")
            .map(parse_list)
            .collect::<Option<_>>()
            .map(Self)
    }

    /// `meets` judges one bound. If it cannot, there is no answer.
    pub fn hold(&self, meets: impl Fn(Operator, &str) -> Option<bool>) -> Option<bool> {
        let mut any = false;
        for list in &self.0 {
            let each = list
                .iter()
                .map(|(operator, version)| meets(*operator, version));
            any |= !each.collect::<Option<Vec<bool>>>()?.contains(&false);
        }
        Some(any)
    }
}

fn parse_list(text: &str) -> Option<Vec<(Operator, String)>> {
    let mut words = text.split([' ', ',']).filter(|word| !word.is_empty());
    let mut list = Vec::new();
    while let Some(word) = words.next() {
        let mut spellings = SPELLINGS.iter();
        let written = spellings
            .find_map(|(spelling, operator)| Some((*operator, word.strip_prefix(spelling)?)));
        let (operator, version) = match written {
            Some((operator, "")) => (operator, words.next()?),
            Some(bound) => bound,
            None => (Operator::Equal, word),
        };
        let is_pattern = version.contains('*') || version.ends_with(".x");
        if !version.starts_with(|first: char| first.is_ascii_digit()) || is_pattern {
            return None;
        }
        list.push((operator, version.to_owned()));
    }
    (!list.is_empty()).then_some(list)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_are_joined_by_commas_or_spaces_and_alternatives_by_bars() {
        for (text, expected) in [
            ("5", Some(true)),
            (">= 4, <6", Some(true)),
            (">4 !=5", Some(false)),
            ("<<5 || >=5", Some(true)),
            ("^5", None),
            ("5.x", None),
            (">=", None),
            ("5 ||", None),
        ] {
            let meets = |operator: Operator, bound: &str| Some(operator.accepts("5".cmp(bound)));
            assert_eq!(
                Bounds::parse(text).and_then(|bounds| bounds.hold(meets)),
                expected,
                "{text}"
            );
        }
    }
}
