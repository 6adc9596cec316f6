//! The hook's tables of verbs and options, held to each program's own help.

use regex::Regex;
use truth::hook::programs::{self, Effect, Verb};
use truth_syntax::shell::Valued;

use crate::need;
use crate::support::Project;

/// Verbs that no help lists: an old alias, and a plugin, which is tested by itself.
const UNLISTED: &[&str] = &["systemctl force-reload", "docker compose"];

fn help(project: &Project, words: &[&str]) -> String {
    let run = |arguments: &[&str]| project.run(words[0], arguments).output;
    match words {
        ["kubectl"] => run(&["--help"]) + run(&["options"]).as_str(),
        ["systemctl", ..] => run(&["--help"]),
        // It lists its verbs only when it has a configuration.
        ["supervisorctl"] => run(&["--help"]) + run(&["-c", "supervisor.conf", "help"]).as_str(),
        ["supervisorctl", verb] => run(&["-c", "supervisor.conf", "help", verb]),
        _ => run(&[&words[1..], &["--help"]].concat()),
    }
}

/// Each option in a help, and whether it needs a value.
fn options_in(help: &str) -> Vec<(String, bool)> {
    let line = Regex::new(r"(?m)^ {0,6}(--?[a-zA-Z].*?)(?:  | -- |$)").unwrap();
    let name = Regex::new(r"(?:^|[ /])(--?[a-zA-Z][\w-]*)").unwrap();
    let no_value = Regex::new(r"^[, ]*(=(true|false):|.*\[=.*|[A-Z][a-z]+ .*)?$").unwrap();
    let mut options = Vec::new();
    for head in line.captures_iter(help).map(|found| found[1].to_owned()) {
        let needs_value = !no_value.is_match(&name.replace_all(&head, ""));
        options.extend(
            name.captures_iter(&head)
                .map(|found| (found[1].to_owned(), needs_value)),
        );
    }
    options
}

/// Returns what is wrong, and adds each verb that the program has to `known`.
fn faults(
    project: &Project,
    words: &[&str],
    verb: &Verb,
    known: &mut Vec<(String, bool)>,
) -> Vec<String> {
    let text = help(project, words);
    let verbs = match verb.effect {
        Effect::Group(verbs) | Effect::Compose(verbs) => verbs,
        _ => &[],
    };
    // After the last verb, an option that is not in the table cannot hide a verb.
    let must_be_complete = !verbs.is_empty() || matches!(verb.valued, Valued::AllBut(_));
    let mut faults = Vec::new();
    for (option, needs_value) in options_in(&text) {
        // OpenTofu takes this one's value only after `=`.
        let in_table = verb.valued.includes(&option) || option == "-chdir";
        if in_table != needs_value && (in_table || must_be_complete) {
            faults.push(format!(
                "{}: {option} needs a value: {needs_value}",
                words.join(" ")
            ));
        }
    }
    let has_word = |text: &str, name: &str| {
        text.split([' ', '\n', ',', '*', '|'])
            .any(|word| word == name)
    };
    for inner in verbs {
        let listed = inner.names.iter().filter(|name| has_word(&text, name));
        let mut helps = text.clone();
        for name in listed {
            let words = [words, &[name]].concat();
            let own_help = help(project, &words);
            // For a word that is no verb of theirs, programs show the same help again.
            if own_help != text {
                faults.extend(self::faults(project, &words, inner, known));
            }
            // An alias is named only in its verb's own help.
            helps += own_help.as_str();
        }
        for name in inner.names {
            known.push((
                [&words[1..], &[name]].concat().join(" "),
                has_word(&helps, name),
            ));
        }
    }
    faults
}

/// `family` are the installed programs that share one table.
fn hold_to_help(family: &[&str]) {
    let project = Project::new();
    project.write(
        "supervisor.conf",
        "[supervisorctl]\nserverurl = unix:///nonexistent\n",
    );
    let table = &programs::named(family[0]).unwrap().root;
    assert!(!options_in(&help(&project, &family[..1])).is_empty());
    let mut known = Vec::new();
    let mut all_faults = Vec::new();
    for program in family {
        all_faults.extend(faults(&project, &[program], table, &mut known));
    }
    for (verb, _) in &known {
        let command = format!("{} {verb}", family[0]);
        if !known.contains(&(verb.clone(), true)) && !UNLISTED.contains(&command.as_str()) {
            all_faults.push(format!("{command} is no verb"));
        }
    }
    assert_eq!(all_faults, [""; 0]);
}

#[test]
fn container_tools() {
    need!("docker", "podman", "docker-compose");
    hold_to_help(&["docker", "podman"]);
    hold_to_help(&["docker-compose"]);
}

#[test]
fn supervisors() {
    need!("systemctl", "supervisorctl");
    hold_to_help(&["systemctl"]);
    hold_to_help(&["supervisorctl"]);
}

#[test]
fn cluster_tools() {
    need!("kubectl", "helm");
    hold_to_help(&["kubectl"]);
    hold_to_help(&["helm"]);
}

#[test]
fn infrastructure_tools() {
    need!("tofu", "ansible-playbook");
    hold_to_help(&["tofu"]);
    hold_to_help(&["ansible-playbook"]);
}
