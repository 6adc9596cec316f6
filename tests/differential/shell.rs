//! Here-documents in a Markdown block, against bash.

use super::{pick, random};
use crate::need;
use crate::support::Project;

/// `MAKE` stands for a line that calls make, and `SAY` for a program that reads its input.
const FRAGMENTS: &[&str] = &[
    "MAKE",
    "SAY <<< \"$HOME\"",
    "SAY <<<word",
    "SAY <<EOF\nMAKE\nEOF",
    "SAY << 'EOF' >/dev/null\nMAKE\nEOF",
    "SAY <<\"END OF TEXT\"\nMAKE\nEND\nMAKE\nEND OF TEXT",
    "SAY <<\\EOF\nMAKE\nEOF",
    "SAY <<-EOF\n\tMAKE\n\tEOF",
    "SAY <<EOF\n  EOF\nMAKE\nEOF",
    "SAY <<EOF|SAY\nMAKE\nEOF",
    "SAY <<EOF;true\nMAKE\nEOF",
    "SAY <<EOF>/dev/null\nMAKE\nEOF",
    "SAY <<A <<B\nMAKE\nA\nMAKE\nB",
    "text=$(SAY <<EOF\nMAKE\nEOF\n)",
    "echo $((1 << 4))",
    "(( bits = 1 << 4 ))",
    "echo 'a << b'",
    "echo \"<<EOF\"",
    "true # <<EOF",
];

#[test]
fn the_commands_in_a_block_are_those_that_bash_runs() {
    need!("bash");
    let mut random = random();
    let generated = (0..200).map(|_| pick(&mut random, FRAGMENTS));
    let fragments: Vec<&str> = FRAGMENTS.iter().copied().chain(generated).collect();
    let mut script = fragments.join("\nMAKE\n").replace("SAY", "wc");
    for number in 0..script.matches("MAKE").count() {
        script = script.replacen("MAKE", &format!("make t{number}"), 1);
    }

    let project = Project::new();
    project.write("Makefile", "all:\n");
    project.write("AGENTS.md", format!("```sh\n{script}\n```\n"));
    let logging_make = "make() { echo \"memory.make $1\" >> ran; }";
    project.run("bash", &["-c", &format!("{logging_make}\n{script}")]);

    let mut cited = project.check(&[]).ids();
    cited.retain(|id| id.starts_with("memory.make "));
    assert_eq!(cited, Vec::from_iter(project.read("ran").lines()));
}
