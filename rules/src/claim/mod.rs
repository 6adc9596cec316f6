//! `[rule.NAME]` as a kind of claim.

mod judge;
mod keys;
mod lists;

use truth_checks::claim::Kind;

use self::keys::{ABOUT, Reader};

pub fn kind() -> Kind {
    let reader = Reader::default();
    Kind {
        verbatim_key: Some("check"),
        reads_outcomes: true,
        ..Kind::new("rule", &ABOUT, move |keys, declaration| {
            reader.read(keys, declaration)
        })
    }
}
