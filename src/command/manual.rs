//! The commands that describe `truth` itself: `explain`, `schema`, `completions` and `man`.

use clap::CommandFactory;
use truth::{Code, Verdict};
use truth_engine::code::Effect;
use truth_engine::words;

use super::Ending;
use crate::arguments::Arguments;
use crate::{report, terminal};

fn show(text: &[u8]) -> Ending {
    terminal::print(&String::from_utf8_lossy(text)).map(|()| Verdict::Pass)
}

pub fn explain(name: Option<&str>) -> Ending {
    let Some(name) = name else {
        return show(
            Code::ALL
                .iter()
                .map(|code| format!("{:26}{}\n", code.name(), code.meaning()))
                .collect::<String>()
                .as_bytes(),
        );
    };
    let unknown =
        || format!("there is no code `{name}`; {}", words::suggest(name, Code::ALL.iter().map(|code| code.name())));
    let code = Code::ALL.iter().find(|code| code.name() == name).ok_or_else(unknown)?;
    let effect = match code.effect() {
        Effect::Drift(severity) => {
            format!("The claim fails. The finding is {}, unless the claim has a `severity`.", severity.name())
        }
        Effect::Undecided => "The claim is unknown: never a pass, and an ERROR under --strict.".to_owned(),
        Effect::Error => "The run is an ERROR, unless another claim makes it DRIFT.".to_owned(),
        Effect::Remark => "It is a note, and changes no claim.".to_owned(),
    };
    show(format!("{name}\n\n{}\n{effect}\n", code.meaning()).as_bytes())
}

pub fn schema() -> Ending {
    show(report::json(&truth_engine::manifest::schema(&truth_rules::kinds())).as_bytes())
}

pub fn completions(shell: clap_complete::Shell) -> Ending {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "truth", &mut script);
    show(&script)
}

pub fn man(command: Option<&str>) -> Ending {
    let mut whole = Arguments::command();
    whole.build();
    let chosen = command.map_or(Some(&whole), |name| whole.find_subcommand(name)).ok_or("there is no such command")?;
    let mut page = Vec::new();
    clap_mangen::Man::new(chosen.clone()).render(&mut page).map_err(|error| error.to_string())?;
    show(&page)
}
