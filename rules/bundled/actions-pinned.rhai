//! GitHub workflows name each action by its commit, because a tag can be moved.

fn defaults() {
    #{ allow: [] }
}

// This matches `uses: action@revision`, also inside `{ … }`. A local action starts with a dot, and needs no revision.
let uses_line = `(?m)^[ \t-]*(?:\{(?:[^#\n]*,)?[ \t]*)?uses:[ \t]*["']?([^\s"'.][^\s"'@,}]*)(?:@([^\s"',}]+))?`;
let commit_or_digest = "^([0-9a-f]{40}|sha256:[0-9a-f]{64})$";

for path in glob(".github/{workflows,actions}/**/*.{yml,yaml}") {
    for found in find_all(read_text(path), uses_line) {
        let action = found.groups[0];
        let revision = found.groups[1] ?? "";
        let is_pinned = matches(revision, commit_or_digest);
        if is_pinned || params.allow.some(|pattern| glob_matches(action, pattern)) {
            continue;
        }
        fail(`${action} is not pinned to a commit`, #{
            file: path,
            line: found.line,
            severity: "warning",
            help: "write its full commit hash after the @, and its version in a comment",
        });
    }
}
