//! The programs that end processes.

use truth_syntax::shell::{has_short_option, operands};

#[rustfmt::skip]
const KILLERS: &[&str] = &["kill", "pkill", "killall", "kill-port", "taskkill", "Stop-Process", "stop-process"];
/// With one of these, no signal is sent.
#[rustfmt::skip]
const HARMLESS_OPTIONS: &[&str] = &[
    "-0", "--signal=0", "-l", "-L", "--list", "-h", "--help", "-V", "--version", "--dry-run", "-WhatIf",
];

pub fn is_kill(program: &str, arguments: &[&str]) -> bool {
    let has = |options: &[&str]| arguments.iter().any(|word| options.contains(word));
    if program == "fuser" {
        return (has(&["--kill"]) || has_short_option(arguments, 'k')) && !has(&["-0"]);
    }
    // `$!` is the job that the same line has just started.
    if arguments.last() == Some(&"$!") && operands(arguments, &["-s"]).len() == 1 {
        return false;
    }
    let mut pairs = arguments.windows(2);
    let names_signal_zero = pairs.any(|pair| matches!(pair, ["-s" | "--signal", "0"]));
    KILLERS.contains(&program) && !has(HARMLESS_OPTIONS) && !names_signal_zero
}
