//! The decision table of `docs/routes.md`, row by row, on supplied replies.

use std::sync::Arc;

use truth_model::attachment::Attachment;
use truth_model::judgement::Judgement;
use truth_model::report::Outcome;
use truth_model::source_map::SourceMap;
use truth_model::span::Span;
use truth_observe::Pending;
use truth_observe::network::http::{Answer, Failure, FailureScope, Reply, Request};
use truth_observe::workspace::Project;
use truth_syntax::document::Node;

use super::{Operation, SERVERS, kind};
use crate::claim::{
    Announcements, Check, Claim, Context, Draft, Keys, Scope, SupportEntries, SupportEntry,
};
use crate::testing;

const SERVED: &[&str] = &[];
const GHOST: &[&str] = &["route/ghost"];
const BROKEN: &[&str] = &["route/broken"];
const UNDECIDED: &[&str] = &["route/undecided"];
const UNREACHABLE: &[&str] = &["route/unreachable"];
const UNEXPECTED: &[&str] = &["route/unexpected"];

fn text(status: u16, body: &str) -> Answer {
    Ok(Reply {
        status,
        body: body.to_owned(),
        ..Reply::default()
    })
}

fn status(status: u16) -> Answer {
    text(status, "")
}

fn html(body: &str) -> Answer {
    text(200, body).map(|reply| Reply {
        media_type: "text/html".to_owned(),
        ..reply
    })
}

fn allow(code: u16, methods: &[&str]) -> Answer {
    let allow = Some(methods.iter().map(|method| method.to_string()).collect());
    status(code).map(|reply| Reply { allow, ..reply })
}

fn redirect(location: &str) -> Answer {
    status(308).map(|reply| Reply {
        location: Some(location.to_owned()),
        ..reply
    })
}

fn failure(extent: FailureScope) -> Answer {
    Err(Failure::new(extent, "it failed"))
}

/// A claim, and the server that it meets. The server answers 404 unless a row says otherwise.
struct Row {
    name: &'static str,
    subject: &'static str,
    keys: &'static str,
    promises_json: bool,
    /// Another route that is claimed on the same server.
    neighbour: Option<&'static str>,
    /// Requests such as "GET /books" with their answers. A final `*` stands for any text.
    answers: Vec<(&'static str, Answer)>,
}

fn row(name: &'static str, subject: &'static str) -> Row {
    Row {
        name,
        subject,
        keys: "",
        promises_json: false,
        neighbour: None,
        answers: Vec::new(),
    }
}

impl Row {
    fn keys(self, keys: &'static str) -> Self {
        Self { keys, ..self }
    }

    fn promising_json(self) -> Self {
        Self {
            promises_json: true,
            ..self
        }
    }

    /// The first request that fits gives the answer.
    fn on(mut self, request: &'static str, answer: Answer) -> Self {
        self.answers.push((request, answer));
        self
    }

    /// Also claims `GET /shelves`, which the server has.
    fn beside_shelves(self) -> Self {
        Self {
            neighbour: Some("GET /shelves"),
            ..self
        }
        .on("GET /shelves", status(200))
    }

    fn with_path_aware_options(self) -> Self {
        self.beside_shelves()
            .on("OPTIONS /shelves", allow(204, &["GET"]))
    }

    #[track_caller]
    fn gives(self, expected: &[&str]) {
        assert_eq!(testing::codes(&self.judge().1), expected, "{}", self.name);
    }

    fn judge(&self) -> (Claim, Judgement) {
        let scope = scope_with_server();
        let operation = Operation {
            promises_json: self.promises_json,
            ..Operation::default()
        };
        let draft = Draft {
            keys: testing::table(self.keys),
            hint: Attachment::new(operation),
            import: self
                .promises_json
                .then(|| Node::table(Default::default(), Span::NOWHERE).into()),
            ..Draft::new("route", self.subject, Span::NOWHERE)
        };
        let mut claim = testing::claim_of(&draft, &kind(), &scope);
        if let Some(subject) = self.neighbour {
            let neighbour = testing::claim(&kind(), subject, "", &scope).check;
            claim.check = Box::new(WithNeighbour {
                own: claim.check,
                neighbour,
            });
        }
        let judgement = testing::judge(&claim, &scope, |world| {
            world
                .network
                .replies
                .answer_with(|request| self.answer(request))
        });
        (claim, judgement)
    }

    fn answer(&self, request: &Request) -> Answer {
        let is_safe = ["GET", "HEAD", "OPTIONS"].contains(&request.method);
        assert!(is_safe, "{}: a write was sent", self.name);
        let line = format!("{} {}", request.method, request.target);
        let fits = |pattern: &str| match pattern.strip_suffix('*') {
            Some(start) => line.starts_with(start),
            None => line == pattern,
        };
        let listed = self.answers.iter().find(|(pattern, _)| fits(pattern));
        listed.map_or(status(404), |(_, answer)| answer.clone())
    }
}

fn scope_with_server() -> Scope {
    let mut scope = testing::scope_with_files(&[]);
    let table = testing::table("url = 'http://shop.test'");
    let mut keys = Keys::new(SERVERS.what, [&table]);
    let server = SupportEntry {
        value: (SERVERS.read)(&mut keys, Span::NOWHERE, &scope),
        unset: Vec::new(),
    };
    let servers = SupportEntries::from([("api".to_owned(), server)]);
    scope.support.insert(SERVERS.section, Arc::new(servers));
    scope
}

/// Judges one claim, and announces a second one along with it.
struct WithNeighbour {
    own: Box<dyn Check>,
    neighbour: Box<dyn Check>,
}

impl Check for WithNeighbour {
    fn announce(&self, announcements: &mut Announcements, project: &Project, is_selected: bool) {
        self.own.announce(announcements, project, is_selected);
        self.neighbour.announce(announcements, project, is_selected);
    }

    fn judge(&self, context: &Context) -> Result<Judgement, Pending> {
        self.own.judge(context)
    }
}

#[test]
fn rows_1_to_6_decide_by_the_read() {
    row("1: GET's Allow lists the write", "POST /books")
        .on("GET /books", allow(405, &["POST"]))
        .gives(SERVED);
    row("2: 405", "GET /books")
        .on("GET /books", status(405))
        .gives(GHOST);
    row("2: a handler's own 405", "GET /books")
        .on("GET /books", status(405))
        .on("OPTIONS /books", allow(405, &["GET"]))
        .gives(SERVED);
    row("2: 405, and OPTIONS lists GET for any path", "GET /books")
        .on("GET /books", status(405))
        .on("OPTIONS *", allow(204, &["GET"]))
        .gives(GHOST);
    row("2: 501 for any path", "HEAD /books")
        .on("*", status(501))
        .gives(GHOST);
    row("3: 500", "GET /books")
        .on("GET /books", status(500))
        .gives(BROKEN);
    row("3: 501 for this path alone", "GET /books")
        .on("GET /books", status(501))
        .gives(BROKEN);
    row("4: 401 with an Allow that lacks the method", "GET /books")
        .on("GET /books", allow(401, &["POST"]))
        .gives(GHOST);
    row("5: it differs from the control", "GET /books")
        .on("GET /books", status(200))
        .gives(SERVED);
    row("5: a 401 of the route's own", "GET /books")
        .on("GET /books", status(401))
        .gives(SERVED);
    row("5: a 404 of the route's own", "GET /books/{id}")
        .on("GET /books/1", text(404, "no such book"))
        .gives(SERVED);
    row("6: the fallback page in place of JSON", "GET /books")
        .promising_json()
        .on("*", html("the shop"))
        .gives(GHOST);
}

#[test]
fn rows_7_to_12_decide_by_options() {
    row("7: a guard for every path", "GET /books")
        .on("*", status(401))
        .gives(UNDECIDED);
    row("7: a guard for a prefix", "GET /admin/users")
        .on("GET /admin/users*", status(401))
        .on("OPTIONS /admin/users*", status(401))
        .gives(UNDECIDED);
    row("7: a guard, and OPTIONS fails", "POST /books")
        .on("GET *", status(403))
        .on("OPTIONS *", failure(FailureScope::Request))
        .gives(UNDECIDED);
    row("8: Allow lists the write", "POST /books")
        .on("OPTIONS /books", allow(204, &["GET", "POST"]))
        .gives(SERVED);
    row("8: Allow lists a guarded read", "GET /books")
        .on("GET *", status(401))
        .on("OPTIONS /books", allow(204, &["GET"]))
        .gives(SERVED);
    row("9: OPTIONS gets a bare 405", "GET /books/{id}")
        .on("OPTIONS /books/1", status(405))
        .gives(SERVED);
    row("10: Allow lacks the write", "DELETE /books")
        .on("OPTIONS /books", allow(204, &["GET", "POST"]))
        .gives(GHOST);
    row(
        "10: the control's Allow, with path-aware OPTIONS",
        "DELETE /books",
    )
    .with_path_aware_options()
    .on("OPTIONS *", allow(204, &["OPTIONS"]))
    .gives(GHOST);
    row("11: the control's 404", "GET /books").gives(GHOST);
    row("11: the control's 404 for a given value", "GET /books/{id}")
        .keys("params = { id = 7 }")
        .gives(GHOST);
    row("12: path-aware OPTIONS misses a write", "POST /books")
        .with_path_aware_options()
        .gives(GHOST);
    row("12: path-aware OPTIONS misses a read", "GET /books/{id}")
        .with_path_aware_options()
        .gives(GHOST);
}

#[test]
fn row_13_leaves_the_rest_undecided() {
    row("a catch-all", "GET /books")
        .on("*", html("the shop"))
        .gives(UNDECIDED);
    row("a made-up value", "GET /books/{id}").gives(UNDECIDED);
    row("a 404 of its own with no parameter", "GET /books")
        .on("GET /books", text(404, "no books today"))
        .gives(UNDECIDED);
    row("a write, with no Allow anywhere", "POST /books").gives(UNDECIDED);
    row("a write, where OPTIONS misses a real path", "POST /books")
        .with_path_aware_options()
        .on("GET /books", status(200))
        .gives(UNDECIDED);
    row("an Allow that every path gets", "DELETE /books")
        .beside_shelves()
        .on("OPTIONS *", allow(204, &["GET"]))
        .gives(UNDECIDED);
}

#[test]
fn a_server_that_cannot_answer_has_no_ghosts() {
    row("nothing listens", "GET /books")
        .on("*", failure(FailureScope::Server))
        .gives(UNREACHABLE);
    row("the route times out", "GET /books")
        .on("GET /books", failure(FailureScope::Request))
        .gives(UNREACHABLE);
    row("a gateway's error for every path", "GET /books")
        .on("*", status(502))
        .gives(UNREACHABLE);
    row("a gateway's error for this path alone", "GET /books")
        .on("GET /books", status(502))
        .gives(BROKEN);
    row("a rate limit", "GET /books")
        .on("*", status(429))
        .gives(UNREACHABLE);
    row("only the control fails", "GET /books")
        .on("GET /books", status(200))
        .on("*", failure(FailureScope::Request))
        .gives(UNDECIDED);
}

#[test]
fn served_false_claims_a_ghost() {
    let unserved = |name| row(name, "GET /debug").keys("served = false");
    unserved("a ghost").gives(&[]);
    unserved("served")
        .on("GET /debug", status(200))
        .gives(UNEXPECTED);
    unserved("broken")
        .on("GET /debug", status(500))
        .gives(UNEXPECTED);
    unserved("an error for every path")
        .on("*", status(500))
        .gives(UNDECIDED);
    unserved("behind a guard")
        .on("*", status(401))
        .gives(UNDECIDED);
}

#[test]
fn other_values_and_the_final_slash_are_tried() {
    row("only a word fits the parameter", "GET /books/{slug}")
        .on("GET /books/example", status(200))
        .gives(SERVED);
    row("a redirect adds the slash", "GET /books")
        .on("GET /books", redirect("/books/"))
        .on("GET /books/", status(200))
        .gives(&["route/redirect"]);
    row("a redirect leads to a ghost", "GET /books")
        .on("GET /books", redirect("/books/"))
        .gives(GHOST);
}

#[test]
fn a_claimed_status_or_text_needs_no_table() {
    row("the claimed status", "GET /books")
        .keys("status = 200")
        .on("GET /books", status(200))
        .gives(SERVED);
    row("another status", "GET /books")
        .keys("status = 200")
        .gives(&["route/status"]);
    row("the claimed status from a catch-all", "GET /books")
        .keys("status = 200")
        .on("*", html("the shop"))
        .gives(&["route/catch-all"]);
    row("a catch-all that lacks the text", "GET /books")
        .keys("contains = 'Dune'")
        .on("*", html("the shop"))
        .gives(&["route/body"]);
    row("a write is not sent without --allow-writes", "POST /books")
        .keys("send = true\nstatus = 201")
        .on("OPTIONS /books", allow(204, &["POST"]))
        .gives(UNDECIDED);
}

#[test]
fn a_ghost_is_labelled_with_the_status_that_it_shares_with_the_control() {
    let (_, judgement) = row("gone", "GET /books").on("*", status(410)).judge();
    assert_eq!(
        judgement.findings[0].label,
        "410, the same as for a made-up path"
    );
}

#[test]
fn the_base_url_is_doubted_once_if_every_route_is_a_ghost() {
    let remarks = |rows: &[Row]| {
        let mut outcomes = Vec::new();
        for row in rows {
            let (claim, judgement) = row.judge();
            outcomes.push(Outcome::judged(
                &claim.header,
                judgement,
                &SourceMap::default(),
            ));
        }
        super::review::review(&mut outcomes);
        let findings = outcomes.iter().flat_map(|outcome| &outcome.findings);
        findings
            .filter(|finding| finding.code.name() == "route/base-url")
            .count()
    };
    let ghost = || row("a ghost", "GET /books");
    let undecided = || row("undecided", "POST /books");
    let served = || row("served", "GET /shelves").on("GET /shelves", status(200));
    assert_eq!(remarks(&[ghost()]), 0);
    assert_eq!(remarks(&[ghost(), ghost(), undecided()]), 1);
    assert_eq!(remarks(&[ghost(), ghost(), served()]), 0);
}
