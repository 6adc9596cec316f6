//! Every environment variable that the code reads by name is in the example file.

fn defaults() {
    #{ example: ".env.example", files: ["**"], ignore: [] }
}

let given_by_the_system = ["CI", "HOME", "PATH", "PWD", "SHELL", "TERM", "TMPDIR", "TZ", "USER", "LANG", "NODE_ENV", "NO_COLOR"];
let known = dotenv_names(params.example).map(|variable| variable.name) + given_by_the_system;
// A line that is a comment is matched first, and so passed over.
let read = `(?m)^\s*(?://|#|\*).*|`
    + `(?:process\.env|import\.meta\.env)\.([A-Z][A-Z0-9_]+)\b|`
    + `(?:process\.env\[|environ\[|environ\.get\(|[gG]etenv\(|LookupEnv\(|env::var(?:_os)?\(|ENV\[|ENV\.fetch\(|Deno\.env\.get\()`
    + `\s*["']([A-Z][A-Z0-9_]+)["']`;

for path in source_files() {
    let is_program = glob_matches(path, "**/*.{js,jsx,mjs,cjs,ts,tsx,vue,svelte,py,go,rs,rb,php,java,kt}");
    if !is_program || matches(path, `(^|[/._])(tests?|spec|__tests__)[/._]`) || !params.files.some(|glob| glob_matches(path, glob)) {
        continue;
    }
    for found in find_all(read_text(path), read) {
        let name = found.groups[0] ?? found.groups[1];
        if name != () && name !in known && !params.ignore.some(|glob| glob_matches(name, glob)) {
            known.push(name);
            fail(`the code reads ${name}, which ${params.example} does not list`, #{
                file: path,
                line: found.line,
                severity: "warning",
                help: `add ${name}= to ${params.example}, or the name to the rule's ignore list`,
            });
        }
    }
}
