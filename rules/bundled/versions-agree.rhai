//! Versions agree across files. Each of `files` is "path#key", or the path of a file that holds
//! only a version.

// A default of `()` makes the parameter required.
fn defaults() {
    #{ files: () }
}

fn read_document(path) {
    if path.ends_with(".toml") {
        read_toml(path)
    } else if path.ends_with(".json") {
        read_json(path)
    } else {
        read_yaml(path)
    }
}

// The `version` of the result is `()` if the key is not there.
fn read_entry(place) {
    let parts = place.split("#", 2);
    let path = parts[0];
    if parts.len() == 1 {
        let first_word = read_text(path).split()[0];
        return #{ place: place, file: path, line: 1, version: first_word };
    }
    let key = parts[1];
    let value = read_document(path);
    for step in key.split(".") {
        value = value?[step];
    }
    #{ place: place, file: path, line: line_of(path, key), version: value }
}

// `v1.2` and `=1.2` both give "1.2", and so does the number 1.2.
fn without_prefix(version) {
    let found = find_all(`${version}`, `^[v=]?(.*)`);
    found[0].groups[0]
}

fn differ(a, b) {
    without_prefix(a.version) != without_prefix(b.version)
}

if type_of(params.files) != "array" || params.files.len() < 2 {
    throw "`files` must list at least two places";
}

let entries = params.files.map(|place| read_entry(place));
let first = entries[0];

for entry in entries {
    if entry.version == () {
        fail(`${entry.place} is not there`, #{
            file: entry.file,
            help: "correct the key in `files`",
        });
    } else if first.version != () && differ(entry, first) {
        fail(`${entry.place} is ${entry.version}, but ${first.place} is ${first.version}`, #{
            file: entry.file,
            line: entry.line,
            help: "set both to the same version",
        });
    }
}
