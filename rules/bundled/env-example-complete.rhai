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

// Each variable that the text reads, with its `name` and its `line`.
fn reads_in(text, pattern) {
    let reads = [];
    for found in find_all(text, pattern) {
        let name = found.groups[0] ?? found.groups[1];
        if name != () {
            reads.push(#{ name: name, line: found.line });
        }
        // The inside of `const { A, B: b, C = 1 } = process.env`.
        for entry in find_all(found.groups[2] ?? "", `(?m)//.*|(?:^|,)[ \t]*([A-Z][A-Z0-9_]+)\b`) {
            if entry.groups[0] != () {
                reads.push(#{ name: entry.groups[0], line: found.line + entry.line - 1 });
            }
        }
    }
    reads
}

let comment_line = `^\s*(?://|#|\*).*`;
let as_property = `(?:process\.env|import\.meta\.env)\.([A-Z][A-Z0-9_]+)\b`;
let lookup = `process\.env\[|environ\[|environ\.get\(|[gG]etenv\(|LookupEnv\(|`
    + `env::var(?:_os)?\(|ENV\[|ENV\.fetch\(|Deno\.env\.get\(`;
let as_string = `(?:${lookup})\s*["']([A-Z][A-Z0-9_]+)["']`;
let unpacked = `\{([^{}]*)\}(?:\s*:[^=;{}]+)?\s*=\s*(?:process\.env|import\.meta\.env)[ \t]*(?:[;,)]|as\b|$)`;
// A comment matches first and has no group, so the names in it are skipped.
let variable_read = `(?m)${comment_line}|${as_property}|${as_string}|${unpacked}`;

let set_by_the_system = [
    "CI", "HOME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "TZ", "USER", "LANG", "NODE_ENV",
    "NO_COLOR",
];
let known = dotenv_names(params.example).map(|variable| variable.name) + set_by_the_system;

for path in source_files() {
    if !is_checked(path) {
        continue;
    }
    for read in reads_in(read_text(path), variable_read) {
        let name = read.name;
        if name in known || matches_any(name, params.ignore) {
            continue;
        }
        // Each name is reported only once.
        known.push(name);
        fail(`the code reads ${name}, which ${params.example} does not list`, #{
            file: path,
            line: read.line,
            severity: "warning",
            help: `add ${name}= to ${params.example}, or the name to the rule's ignore list`,
        });
    }
}
