//! Judges whether the service takes the URL's user, password and database.

use std::sync::OnceLock;

use truth_model::code::Code;
use truth_model::finding::Finding;
use truth_model::span::Span;
use truth_observe::Pending;
use truth_observe::network::handshake::Handshake;
use truth_observe::network::login::{Credentials, Login, LoginResult, Refusal};

use super::keys::DependencyClaim;
use super::service_url::{Location, tls_verification};
use crate::claim::Context;
use crate::env::{self, Defined};

pub struct LoginClaim {
    pub span: Span,
    /// A refusal is kept for the next try of `--wait`, because many can lock an account.
    pub refusal: OnceLock<Refusal>,
}

impl DependencyClaim {
    pub fn judge_login(
        &self,
        claim: &LoginClaim,
        service: Handshake,
        shown: &str,
        context: &Context,
    ) -> Result<Option<Finding>, Pending> {
        let name = &self.name;
        let undecided = |why: &str| {
            let finding = Finding::new(
                Code::DependencyUndecided,
                format!("cannot tell whether `{name}` takes its login: {why}"),
            );
            finding
                .at(claim.span)
                .help("log in with the service's own client, and remove `login`")
        };
        let result = match (claim.refusal.get(), self.login_at(service, context)?) {
            (Some(refusal), _) => &LoginResult::Refused(refusal.clone()),
            (None, Ok(login)) => context.network.logins.get(&login)?,
            (None, Err(variable)) => {
                return Ok(Some(undecided(&format!("`{variable}` has no clear value"))));
            }
        };
        Ok(match result {
            LoginResult::Accepted => None,
            LoginResult::Unsupported => Some(undecided(
                "it asks for a kind of login that is not supported",
            )),
            LoginResult::Failed(greeting) => self.judge_greeting(greeting, shown),
            LoginResult::Refused(refusal) => {
                let (why, help) = explain(claim.refusal.get_or_init(|| refusal.clone()));
                let message = format!("`{name}` refuses the login at {shown}: {why}");
                Some(
                    Finding::new(Code::DependencyLogin, message)
                        .at(self.url.span)
                        .label(why)
                        .help(help),
                )
            }
        })
    }

    /// The inner error names a variable whose value is unclear.
    fn login_at(
        &self,
        service: Handshake,
        context: &Context,
    ) -> Result<Result<Login, &'static str>, Pending> {
        let url = self.url.get();
        let mut credentials = url.credentials.clone();
        let mut tls_mode = url.tls_mode.clone();
        if let Location::Libpq(_) = url.location {
            let Credentials {
                user,
                password,
                database,
            } = &mut credentials;
            let open = [
                ("PGUSER", user),
                ("PGPASSWORD", password),
                ("PGDATABASE", database),
                ("PGSSLMODE", &mut tls_mode),
            ];
            for (variable, part) in open.into_iter().filter(|(_, part)| part.is_empty()) {
                match env::defined_in(&self.origins, variable, context)? {
                    Defined::As(value) => value.expose().clone_into(part),
                    Defined::No => {}
                    Defined::Unclear => return Ok(Err(variable)),
                }
            }
            if credentials.user.is_empty() {
                match env::defined_in(&self.origins, "USER", context)? {
                    Defined::As(user) => user.expose().clone_into(&mut credentials.user),
                    Defined::No | Defined::Unclear => return Ok(Err("PGUSER")),
                }
            }
        }
        let verify = tls_verification(&tls_mode, &service);
        Ok(Ok(Login {
            service,
            credentials,
            verify,
        }))
    }
}

fn explain(refusal: &Refusal) -> (String, &'static str) {
    let (why, help) = match refusal {
        Refusal::UnknownUser => (
            "there is no such user",
            "correct the user in the URL, or create it",
        ),
        Refusal::WrongPassword => ("the password is wrong", "correct the password in the URL"),
        Refusal::WrongUserOrPassword => (
            "the password is wrong, or there is no such user",
            "correct them in the URL; the server tells only its own log which it is",
        ),
        Refusal::NoPassword => (
            "it asks for a password, and the URL has none",
            "add the password to the URL",
        ),
        Refusal::NeedlessPassword => (
            "the URL has a password, and the server has none set",
            "set the server's password, or take it out of the URL",
        ),
        Refusal::UnknownDatabase => (
            "there is no such database",
            "correct the database in the URL, or create it",
        ),
        Refusal::NoAccessToDatabase => (
            "the user may not open that database, or there is none of that name",
            "correct the database in the URL, or grant the user access",
        ),
        Refusal::NotAllowed => (
            "its rules do not let this user in",
            "look in its log: the account may be locked, or need TLS or another host",
        ),
        Refusal::Other(code) => {
            return (format!("it answers with error {code}"), "look in its log");
        }
    };
    (why.to_owned(), help)
}
