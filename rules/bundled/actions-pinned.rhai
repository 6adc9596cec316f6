//! GitHub workflows name each action by its commit, as a tag can be moved.

fn defaults() {
    #{ allow: [] }
}

for path in glob(".github/{workflows,actions}/**/*.{yml,yaml}") {
    for found in find_all(read_text(path), `(?m)^[ \t-]*uses:[ \t]*["']?([^\s"'.][^\s"'@]*)(?:@([^\s"']+))?`) {
        let action = found.groups[0];
        if !matches(found.groups[1] ?? "", "^([0-9a-f]{40}|sha256:[0-9a-f]{64})$") && !params.allow.some(|glob| glob_matches(action, glob)) {
            fail(`${action} is not pinned to a commit`, #{
                file: path,
                line: found.line,
                severity: "warning",
                help: "write its full commit hash after the @, and its version in a comment",
            });
        }
    }
}
