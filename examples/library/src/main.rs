//! Uses `truth` as a library: checks the project in the given folder, then checks claims against a list of processes
//! that the caller supplies.

use truth::{Check, ExpectedProcess, ObservedProcess, Startup, judge_processes};

fn main() {
    let report = Check::new(std::env::args().nth(1).unwrap_or_else(|| ".".to_owned())).run();
    println!("{:?}, score {}", report.verdict, report.score);
    for (claim, finding) in report.drift() {
        println!("{}: {}", claim.id, finding.message);
    }

    let expected = [ExpectedProcess::new("api")
        .startup(Startup::Docker)
        .port(3001)];
    let report = judge_processes(
        &expected,
        &[ObservedProcess::running("api", Startup::Manual).port(3002)],
    );
    for (_, finding) in report.drift() {
        println!("{}", finding.message);
    }
}
