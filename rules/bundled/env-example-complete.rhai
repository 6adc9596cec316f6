//! Every environment variable that the code reads by name is in the example file.

fn defaults() {
    #{ example: ".env.example", files: ["**"], ignore: [] }
}

fn matches_any(text, patterns) {
    patterns.some(|pattern| glob_matches(text, pattern))
}

fn is_checked(path) {
    let programs = "**/*.{js,jsx,mjs,cjs,ts,tsx,vue,svelte,py,go,rs,rb,php,java,kt}";
    let tests = `(^|[/._])(tests?|spec|__tests__)[/._]`;
    glob_matches(path, programs) && !matches(path, tests) && matches_any(path, params.files)
}

let comment_line = `^\s*(?://|#|\*).*`;
let as_property = `(?:process\.env|import\.meta\.env)\.([A-Z][A-Z0-9_]+)\b`;
let lookup = `process\.env\[|environ\[|environ\.get\(|[gG]etenv\(|LookupEnv\(|`
    + `env::var(?:_os)?\(|ENV\[|ENV\.fetch\(|Deno\.env\.get\(`;
let as_string = `(?:${lookup})\s*["']([A-Z][A-Z0-9_]+)["']`;
// A comment matches first and has no group, so the names in it are skipped.
let variable_read = `(?m)${comment_line}|${as_property}|${as_string}`;

let set_by_the_system = [
    "CI", "HOME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "TZ", "USER", "LANG", "NODE_ENV",
    "NO_COLOR",
];
let known = dotenv_names(params.example).map(|variable| variable.name) + set_by_the_system;

for path in source_files() {
    if !is_checked(path) {
        continue;
    }
    for found in find_all(read_text(path), variable_read) {
        let name = found.groups[0] ?? found.groups[1];
        if name == () || name in known || matches_any(name, params.ignore) {
            continue;
        }
        // Each name is reported only once.
        known.push(name);
        fail(`the code reads ${name}, which ${params.example} does not list`, #{
            file: path,
            line: found.line,
            severity: "warning",
            help: `add ${name}= to ${params.example}, or the name to the rule's ignore list`,
        });
    }
}
