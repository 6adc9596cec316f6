//! Cited paths, judged on a made-up tree with a made-up history.

use std::path::Path;

use truth_model::attachment::Attachment;
use truth_model::report::{Outcome, Status};
use truth_model::source_map::{Quote, SourceMap};
use truth_observe::history::{Additions, Commit, Move, Removals};
use truth_observe::{Observations, Partial};
use truth_syntax::document::Value;
use truth_syntax::markdown::mentions;

use super::{Citations, Genre, Reason};
use crate::claim::Draft;
use crate::testing;

const FILES: &[(&str, &str)] = &[
    (".gitignore", "secrets/\n*.gen.ts\n"),
    ("AGENTS.md", ""),
    ("docs/guide.md", ""),
    ("scripts/build.sh", ""),
    ("src/billing/invoice.ts", ""),
    ("src/main.ts", ""),
    ("src/server/router.ts", ""),
];

/// One commit removed these, or moved them where there is a second path.
const REMOVED: &[(&str, Option<&str>)] = &[
    ("src/legacy.ts", None),
    ("src/router.ts", Some("src/server/router.ts")),
    ("src/pay/invoice.ts", Some("src/billing/invoice.ts")),
    ("docs/intro.md", Some("docs/guide.md")),
];

#[derive(Clone, Copy)]
enum Depth {
    Full,
    Shallow,
}

#[derive(Debug, PartialEq)]
enum Expected {
    Holds,
    Stale,
    LeftOut(String),
}
use Expected::{Holds, Stale};

fn left_out(reason: Reason) -> Expected {
    Expected::LeftOut(reason.to_string())
}

fn commit() -> Commit {
    Commit {
        position: 100,
        id: Some("abc1234".to_owned()),
    }
}

fn answer_history(observations: &mut Observations, depth: Depth) -> bool {
    let history = &mut observations.history;
    let mut answered = history
        .additions
        .answer_with(|_| Partial::complete(Additions::default()));
    answered |= history.removals.answer_with(|()| {
        let mut removals = Removals::default();
        if let Depth::Full = depth {
            removals.has_full_history = true;
            for (path, _) in REMOVED {
                removals.add(path, 0, &commit());
            }
        }
        Partial::complete(removals)
    });
    answered |= history.moves.answer_with(|_| {
        let moved = |&(from, to): &(&str, Option<&str>)| {
            Some(Move {
                from: from.to_owned(),
                to: to?.to_owned(),
            })
        };
        Partial::complete(REMOVED.iter().filter_map(moved).collect())
    });
    answered
}

/// The outcome of the first thing that the Markdown cites, or why that is no claim.
fn judge(document: &str, markdown: &str, depth: Depth) -> Result<Outcome, String> {
    let scope = testing::scope_with_files(FILES);
    let mut sources = SourceMap::default();
    let source = sources.add(document.to_owned(), markdown.to_owned(), Quote::Prose);
    let path = Path::new(testing::ROOT).join(document);
    let (key, citations) = Citations::by_key(&path, Genre::Instructions, source, mentions(source))
        .shift_remove_index(0)
        .expect(markdown);
    let span = citations.first().span;
    let draft = Draft::new("memory", key, span)
        .with_key("kind", Value::Text("path".to_owned()), span)
        .with_hint(Attachment::new(citations));

    let claim = testing::claim_of(&draft, &crate::memory::kind(), &scope);
    let judgement = testing::judge(&claim, &scope, |observations| {
        answer_history(observations, depth) || observations.observe(&scope.project)
    });
    match judgement.no_claim {
        Some(why) => Err(why),
        None => Ok(Outcome::judged(&claim.header, judgement, &sources)),
    }
}

fn assert_rows(depth: Depth, rows: &[(&str, Expected)]) {
    for (markdown, expected) in rows {
        let actual = match judge("AGENTS.md", markdown, depth) {
            Ok(outcome) if outcome.status == Status::Pass => Holds,
            Ok(outcome) => {
                assert_eq!(outcome.status, Status::Fail, "{markdown}");
                Stale
            }
            Err(why) => Expected::LeftOut(why),
        };
        assert_eq!(actual, *expected, "{markdown}");
    }
}

#[test]
#[rustfmt::skip]
fn a_path_holds_wherever_a_reader_would_find_it() {
    assert_rows(Depth::Full, &[
        ("It starts in `src/main.ts`.", Holds),
        ("It is in `src/billing/`.", Holds),
        ("It is in `billing/invoice.ts`.", Holds),
        ("It is in `invoice.ts`.", Holds),
        ("It imports `@/server/router`.", Holds),
        ("They are `src/**/*.ts`.", Holds),
        ("Read [the guide](docs/guide.md).", Holds),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_path_that_history_shows_to_be_gone_is_stale() {
    assert_rows(Depth::Full, &[
        ("It starts in `src/legacy.ts`.", Stale),
        ("It starts in `legacy.ts`.", Stale),
        ("It is in `src/router.ts`.", Stale),
        ("It is in `src/pay/`.", Stale),
        ("There are several, for example `src/legacy.ts`.", Stale),
        ("We removed `src/legacy.ts`.", left_out(Reason::Denied)),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_path_that_history_does_not_know_is_judged_by_its_shape() {
    assert_rows(Depth::Full, &[
        ("It is in `src/cache.ts`.", Stale),
        ("Read [the plan](roadmap.md).", Stale),
        ("Read [the guide](guide.md).", Stale),
        ("```sh\n./scripts/deploy.sh\n```", Stale),
        ("It is in `lib/cache.ts`.", left_out(Reason::NotShownToBeOwnPath)),
        ("It is in `src/queue/worker.ts`.", left_out(Reason::NotShownToBeOwnPath)),
        ("It is in `src/foo.ts`.", left_out(Reason::StandIn)),
        ("It is in `src/<area>/index.ts`.", left_out(Reason::Pattern)),
        ("They are `lib/**/*.go`.", left_out(Reason::Pattern)),
        ("It is in `dist/main.js`.", left_out(Reason::BuildOutput)),
        ("It is in `src/logs/today.txt`.", left_out(Reason::MadeAtRunTime)),
        ("It is in `src/settings.local.json`.", left_out(Reason::LocalFile)),
        ("It is in `github.com/acme/shop`.", left_out(Reason::HostOrPackage)),
        ("It is in `../sibling/main.ts`.", left_out(Reason::OutsideProject)),
        ("It is served at `/api/orders.json`.", left_out(Reason::UrlPath)),
        ("It is in `src/client.gen.ts`.", left_out(Reason::Ignored)),
        ("There are several, for example `src/cache.ts`.", left_out(Reason::ExampleOrToBeMade)),
    ]);
}

#[test]
#[rustfmt::skip]
fn without_history_a_missing_folder_under_an_existing_one_is_stale() {
    assert_rows(Depth::Shallow, &[
        ("It is in `src/queue/worker.ts`.", Stale),
        ("It is in `lib/queue/worker.ts`.", left_out(Reason::NotShownToBeOwnPath)),
    ]);
}

#[test]
fn a_moved_path_has_an_edit_that_keeps_its_style() {
    #[rustfmt::skip]
    let rows = [
        ("AGENTS.md", "It is in `src/router.ts`.", Some("It is in `src/server/router.ts`.")),
        ("AGENTS.md", "It is in `./src/router.ts:12`.", Some("It is in `./src/server/router.ts:12`.")),
        ("AGENTS.md", "It is in `src/pay/`.", Some("It is in `src/billing/`.")),
        ("docs/AGENTS.md", "Read [this](intro.md#setup).", Some("Read [this](guide.md#setup).")),
        ("docs/AGENTS.md", "Read [this](../src/router.ts).", Some("Read [this](../src/server/router.ts).")),
        ("AGENTS.md", "It starts in `src/legacy.ts`.", None),
    ];
    for (document, markdown, expected) in rows {
        let outcome = judge(document, markdown, Depth::Full).expect(markdown);
        let edited = outcome.findings[0].fix.as_ref().map(|fix| {
            let mut text = markdown.to_owned();
            text.replace_range(fix.range.column - 1..fix.range.end_column - 1, &fix.text);
            text
        });
        assert_eq!(edited.as_deref(), expected, "{markdown}");
    }
}
