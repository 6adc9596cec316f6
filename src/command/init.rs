//! `truth init`.

use std::time::Instant;

use truth::{Check, Verdict};
use truth_engine::file;
use truth_engine::manifest::{FILE_NAME, Project, first_draft};

use super::Ending;
use crate::arguments::Color;
use crate::report::Human;
use crate::terminal;

pub fn run(color: Color) -> Ending {
    let (started, project) = (Instant::now(), Project::at(&super::working_directory()?));
    let (path, exists) = (project.folder.join(FILE_NAME), || {
        format!("{FILE_NAME} exists, and is left as it is")
    });
    if path.symlink_metadata().is_ok() {
        return Err(exists());
    }
    file::create(&path, first_draft(project.clone()).as_bytes()).map_err(|error| {
        match error.kind() {
            std::io::ErrorKind::AlreadyExists => exists(),
            _ => file::cannot_write(FILE_NAME, &error),
        }
    })?;
    let report = terminal::with_progress(true, |say| {
        say("checking".to_owned());
        Check::new(&project.folder).run()
    });
    let human = Human {
        elapsed: started.elapsed(),
        ..Human::plain(terminal::use_color(color))
    };
    let next = if report.verdict == Verdict::Pass {
        "commit it, and put `truth check` in a make target"
    } else {
        "mend what is listed, or take it out"
    };
    super::show(&format!(
        "wrote {FILE_NAME}\n\n{}\n{next}\n",
        human.report(&report)
    ))
}
