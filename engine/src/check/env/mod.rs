//! Claims about environment variables. A value is a `Secret` throughout, so no message can hold one.

mod format;
mod origin;
mod placeholder;

use serde_json::json;

use self::format::Format;
use self::origin::{Origin, Value};
use crate::claim::{About, Check};
use crate::code::{Code, Severity};
use crate::finding::{Finding, Judgement};
use crate::manifest::values::Pattern;
use crate::manifest::{Entry, Keys, List, Setting};
use crate::observe::{Observations, Pending};
use crate::secret::Secret;
use crate::words;

pub const ABOUT: About = About {
    table: "Environment variables, by name. No value is ever shown",
    keys: &[
        ("format", "What the value is; a \"path\" must exist"),
        (
            "required",
            "true, the default: set and not blank. false: checked only where it is set",
        ),
        (
            "allow_placeholder",
            "true: `changeme`, `your-key-here` and the like are accepted",
        ),
        (
            "pattern",
            "A regular expression that matches somewhere in the value",
        ),
        ("one_of", "The values that it may have"),
        ("equals", "The value that it has"),
        ("min_length", "The fewest characters that it has"),
        ("forbidden", "true: it is not set"),
        (
            "from",
            "Where to look, the first hit winning: \"shell\" (the default), a dotenv file, \"process:NAME\"",
        ),
        ("same_as", "Another source, in which it has the same value"),
    ],
};

pub struct EnvClaim {
    name: Setting<String>,
    required: bool,
    forbidden: Option<Setting<bool>>,
    allow_placeholder: bool,
    format: Option<Setting<Format>>,
    pattern: Option<Setting<Pattern>>,
    one_of: Option<List<String>>,
    equals: Option<Setting<String>>,
    min_length: Option<Setting<u32>>,
    from: Vec<Origin>,
    same_as: Option<Origin>,
    folder: std::path::PathBuf,
}

pub fn read(keys: &mut Keys, entry: &mut Entry) -> Option<EnvClaim> {
    let scope = entry.scope;
    let claim = EnvClaim {
        name: entry.subject.clone(),
        format: keys.take("format"),
        required: keys.plain("required").unwrap_or(true),
        allow_placeholder: keys.plain("allow_placeholder").unwrap_or(false),
        pattern: keys.take("pattern"),
        one_of: keys.some("one_of"),
        equals: keys.take("equals"),
        min_length: keys.take("min_length"),
        forbidden: keys.take("forbidden").filter(|forbidden| *forbidden.get()),
        from: match keys.some::<String>("from") {
            Some(from) => from
                .iter()
                .map(|written| Origin::read(written, scope))
                .collect(),
            None => Origin::defaults(scope),
        },
        same_as: keys
            .take("same_as")
            .map(|written| Origin::read(&written, scope)),
        folder: scope.folder.clone(),
    };
    if claim.forbidden.is_some() {
        keys.refuse(
            "`forbidden = true`",
            &[
                "format",
                "pattern",
                "one_of",
                "equals",
                "min_length",
                "same_as",
            ],
        );
    }
    Some(claim)
}

impl Check for EnvClaim {
    fn judge(&self, seen: &Observations) -> Result<Judgement, Pending> {
        let other = self
            .same_as
            .as_ref()
            .map(|origin| origin.look_up(self.name.get(), seen).map(|it| (origin, it)));
        let found = origin::first_hit(&self.from, self.name.get(), seen)?;
        let other = other.transpose()?;
        let values = match found {
            Ok(values) => values,
            Err(finding) => return Ok((*finding).into()),
        };
        let mut judgement = Judgement::default();
        // A process with several instances has a value in each.
        for value in &values {
            let mut findings = self.judge_value(value, seen)?;
            match &other {
                Some((origin, Ok(others)))
                    if findings.iter().all(|it| it.code != Code::EnvMissing) =>
                {
                    findings.extend(
                        others
                            .iter()
                            .find_map(|other| self.judge_same(value, other, origin)),
                    );
                }
                Some((_, Err(finding))) => findings.push(Finding::clone(finding)),
                _ => {}
            }
            findings.retain(|new| {
                !judgement
                    .findings
                    .iter()
                    .any(|old| (old.code, old.span) == (new.code, new.span))
            });
            judgement = judgement.with(findings);
        }
        Ok(match values.first() {
            Some(Value {
                secret,
                origin,
                plane,
                source,
                ..
            }) => judgement.seen(
                *plane,
                source,
                json!({ "set": secret.is_some(), "from": origin }),
            ),
            None => judgement,
        })
    }
}

impl EnvClaim {
    fn judge_value(&self, value: &Value, seen: &Observations) -> Result<Vec<Finding>, Pending> {
        let (name, place) = (&self.name, &value.place);
        if let Some(forbidden) = &self.forbidden {
            let finding = |_| {
                Finding::new(
                    Code::EnvForbidden,
                    format!("`{name}` must not be set, but is set in {place}"),
                )
                .at(forbidden.span)
                .label(format!("set in {place}"))
                .help(format!("remove it from {place}"))
            };
            return Ok(value.secret.iter().map(finding).collect());
        }
        let Some(secret) = value
            .secret
            .as_ref()
            .filter(|secret| !secret.expose().trim().is_empty())
        else {
            return Ok(self
                .required
                .then(|| self.missing(value))
                .into_iter()
                .collect());
        };
        let is_claimed = self
            .equals
            .iter()
            .chain(self.one_of.iter().flat_map(List::iter))
            .any(|it| it.get() == secret.expose());
        if self.allow_placeholder || is_claimed || !placeholder::is_placeholder(secret) {
            return self.misfits(secret, place, seen);
        }
        let placeholder = Finding::new(
            Code::EnvPlaceholder,
            format!("`{name}` holds a placeholder, not a real value"),
        )
        .label(format!("a placeholder in {place}"))
        .help(format!(
            "put the real value in {place}, or set `allow_placeholder = true` if this is it"
        ));
        if self.required {
            return Ok(vec![placeholder]);
        }
        // Only a note, so it must not stand in for the other checks.
        Ok([
            vec![placeholder.severity(Severity::Note)],
            self.misfits(secret, place, seen)?,
        ]
        .concat())
    }

    fn missing(&self, value: &Value) -> Finding {
        let (name, place) = (&self.name, &value.place);
        let state = if value.secret.is_some() {
            "blank"
        } else {
            "not set"
        };
        let help = match self.from.as_slice() {
            [only] if only.is_shell() => {
                format!("export {name}, or say where it is set: `from = [\"shell\", \".env\"]`")
            }
            [only] if only.is_process() => {
                "set it where the process is started, and restart the process".to_owned()
            }
            _ => format!("give it a value in {place}"),
        };
        Finding::new(Code::EnvMissing, format!("`{name}` is {state}"))
            .label(format!("{state} in {place}"))
            .help(help)
    }

    fn misfits(
        &self,
        secret: &Secret,
        place: &str,
        seen: &Observations,
    ) -> Result<Vec<Finding>, Pending> {
        let value = secret.expose();
        let (mut misfits, mut unseen) = (Vec::new(), None);
        if let Some(format) = &self.format {
            match format.get().fits(secret, &self.folder, seen)? {
                Ok(true) => {}
                Ok(false) => {
                    misfits.push((format.span, format!("is not {}", format.get().describe())))
                }
                Err(blind) => {
                    let question =
                        format!("whether `{}` is {}", self.name, format.get().describe());
                    unseen = Some(
                        super::blind(&blind, Code::EnvUndecided, Code::EnvError, &question)
                            .at(format.span),
                    );
                }
            }
        }
        if let Some(pattern) = self
            .pattern
            .as_ref()
            .filter(|pattern| !pattern.get().0.is_match(value))
        {
            misfits.push((pattern.span, format!("does not match `{pattern}`")));
        }
        if let Some(choices) = self
            .one_of
            .as_ref()
            .filter(|choices| !choices.values().any(|it| it == value))
        {
            let listed = words::one_of(choices.iter().map(|choice| format!("`{choice}`")));
            misfits.push((choices.span, format!("is not {listed}")));
        }
        // The claimed value is not repeated: it may be what another source really holds.
        if let Some(equals) = self.equals.as_ref().filter(|equals| equals.get() != value) {
            misfits.push((equals.span, "does not have the claimed value".to_owned()));
        }
        if let Some(least) = self
            .min_length
            .as_ref()
            .filter(|least| value.chars().count() < *least.get() as usize)
        {
            misfits.push((least.span, format!("is shorter than {least} characters")));
        }
        let help = match value {
            _ if value.trim() != value => {
                format!("its value has white space at one end; remove that in {place}")
            }
            _ if value.starts_with(['"', '\'']) => {
                format!("its value starts with a quote; remove that in {place}")
            }
            _ => format!("correct its value in {place}, or the claim"),
        };
        let finding = |(span, why)| {
            let label = format!("the value in {place} does not fit");
            Finding::new(Code::EnvInvalid, format!("`{}` {why}", self.name))
                .at(span)
                .label(label)
                .help(&help)
        };
        Ok(misfits.into_iter().map(finding).chain(unseen).collect())
    }

    fn judge_same(&self, value: &Value, other: &Value, origin: &Origin) -> Option<Finding> {
        let (name, here, there) = (&self.name, &value.place, &other.place);
        let message = match (&value.secret, &other.secret) {
            (Some(own), Some(other)) if own != other => {
                format!("`{name}` has one value in {here} and another in {there}")
            }
            (Some(_), None) if self.forbidden.is_none() => {
                format!("`{name}` is set in {here} but not in {there}")
            }
            (None, Some(_)) if self.forbidden.is_none() => {
                format!("`{name}` is set in {there} but not in {here}")
            }
            _ => return None,
        };
        let help = match self.from.iter().chain([origin]).any(Origin::is_process) {
            true => "a process keeps the values it started with: restart it",
            false => "copy the right value to the other place",
        };
        Some(
            Finding::new(Code::EnvMismatch, message)
                .at(origin.span)
                .label("the values differ")
                .help(help),
        )
    }
}
