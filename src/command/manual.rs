//! The commands that describe `truth` itself: `explain`, `schema`, `completions` and `man`.

use clap::CommandFactory;
use truth::Code;
use truth_engine::code::Effect;
use truth_engine::words;

use super::{Ending, show};
use crate::arguments::Arguments;
use crate::report;

/// One code in full, or a line for each code of a family such as `route`, or for all.
pub fn explain(name: Option<&str>) -> Ending {
    if let Some(code) = Code::ALL.iter().find(|code| Some(code.name()) == name) {
        return show(&explanation(*code));
    }
    let family = name
        .map(|name| format!("{}/", name.trim_end_matches(['/', '*'])))
        .unwrap_or_default();
    let codes = Code::ALL
        .iter()
        .filter(|code| code.name().starts_with(&family));
    let lines: String = codes
        .map(|code| format!("{:26}{}\n", code.name(), code.meaning()))
        .collect();
    match name.filter(|_| lines.is_empty()) {
        None => show(&lines),
        Some(name) => {
            let near = words::nearest(name, Code::ALL.iter().map(|code| code.name()));
            let help = near.map_or("`truth explain` lists them".to_owned(), |near| {
                format!("did you mean `{near}`?")
            });
            Err(format!("there is no code `{name}`; {help}"))
        }
    }
}

fn explanation(code: Code) -> String {
    let effect = match code.effect() {
        Effect::Drift(severity) => {
            format!(
                "The claim fails. The finding is {}, unless the claim has a `severity`.",
                severity.name()
            )
        }
        Effect::Undecided => {
            "The claim is unknown: never a pass, and an ERROR under --strict.".to_owned()
        }
        Effect::Error => "The run is an ERROR, unless another claim makes it DRIFT.".to_owned(),
        Effect::Remark => "It is a note, and changes no claim.".to_owned(),
    };
    format!(
        "{}\n\n{}\n{effect}\n\nhelp: {}\n",
        code.name(),
        code.meaning(),
        code.remedy()
    )
}

pub fn schema() -> Ending {
    show(&report::json(&truth_engine::manifest::schema(
        &truth_rules::kinds(),
    )))
}

pub fn completions(shell: clap_complete::Shell) -> Ending {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "truth", &mut script);
    show(&String::from_utf8_lossy(&script))
}

pub fn man(command: Option<&str>) -> Ending {
    let mut whole = Arguments::command();
    whole.build();
    let unknown = |name| {
        let help = words::suggest(name, whole.get_subcommands().map(clap::Command::get_name));
        format!("there is no command `{name}`; {help}")
    };
    let chosen = command.map_or(Ok(&whole), |name| {
        whole.find_subcommand(name).ok_or_else(|| unknown(name))
    })?;
    let mut page = Vec::new();
    clap_mangen::Man::new(chosen.clone())
        .render(&mut page)
        .map_err(|error| error.to_string())?;
    show(&String::from_utf8_lossy(&page))
}
