use truth_model::judgement::Judgement;
use truth_observe::Observations;
use truth_observe::network::handshake::{Address, Greeting, Protocol};
use truth_observe::network::http::{Answer, Failure, FailureScope, Reply};

use crate::testing;

const HOLDS: &[&str] = &[];
const UNREACHABLE: &[&str] = &["dependency/unreachable"];
const WRONG_SERVICE: &[&str] = &["dependency/wrong-service"];

fn judge(url: &str, answer: impl FnMut(&mut Observations) -> bool) -> Judgement {
    let scope = testing::scope_with_files(&[]);
    let claim = testing::claim(&super::kind(), "db", &format!("url = '{url}'"), &scope);
    testing::judge(&claim, &scope, answer)
}

fn refused() -> Greeting {
    Greeting::Unreachable("connection refused".to_owned())
}

fn status(status: u16) -> Answer {
    Ok(Reply {
        status,
        ..Reply::default()
    })
}

fn failure(extent: FailureScope) -> Answer {
    Err(Failure::new(extent, "it failed"))
}

#[test]
fn a_database_is_judged_by_its_greeting() {
    #[rustfmt::skip]
    let rows = [
        ("ready", Greeting::Ready, HOLDS),
        ("nothing listens", refused(), UNREACHABLE),
        ("still starting", Greeting::NotReady("it is starting up"), UNREACHABLE),
        ("another service", Greeting::Other(Protocol::Redis), WRONG_SERVICE),
        ("no TLS", Greeting::NoTls, WRONG_SERVICE),
    ];
    for (name, greeting, expected) in rows {
        let judgement = judge("postgres://shop:hunter2@db.test/shop", |world| {
            world.host.shell.answer_with(|_| None)
                || world.network.handshakes.answer_with(|_| greeting.clone())
        });
        assert_eq!(testing::codes(&judgement), expected, "{name}");
        assert!(!format!("{judgement:?}").contains("hunter2"), "{name}");
    }
}

#[test]
fn one_ready_host_of_several_is_enough() {
    let standby = Address::Tcp("standby.test".to_owned(), 5432);
    let judgement = judge("postgres://primary.test,standby.test/shop", |world| {
        world.host.shell.answer_with(|_| None)
            || world.network.handshakes.answer_with(|handshake| {
                if handshake.address == standby {
                    Greeting::Ready
                } else {
                    refused()
                }
            })
    });
    assert_eq!(testing::codes(&judgement), HOLDS);
}

#[test]
fn an_http_service_is_judged_by_its_reply_or_else_by_its_protocol() {
    #[rustfmt::skip]
    let rows = [
        ("a success", status(200), None, HOLDS),
        ("an error of its own", status(500), None, HOLDS),
        ("a gateway's error", status(503), None, UNREACHABLE),
        ("nothing listens", failure(FailureScope::Server), None, UNREACHABLE),
        ("it stays silent", failure(FailureScope::Request), None, UNREACHABLE),
        ("another service", failure(FailureScope::Request), Some(Protocol::Ssh), WRONG_SERVICE),
        ("plain HTTP", failure(FailureScope::Tls), Some(Protocol::Http), WRONG_SERVICE),
    ];
    for (name, reply, protocol, expected) in rows {
        let judgement = judge("https://search.test/health", |world| {
            world.network.replies.answer_with(|_| reply.clone())
                || world.network.protocols.answer_with(|_| protocol)
        });
        assert_eq!(testing::codes(&judgement), expected, "{name}");
    }
}
