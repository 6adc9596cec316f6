//! Versions agree across files. Each of `files` is "path#key", or the path of a file that holds only a version.

fn defaults() {
    #{ files: () }
}

fn version_at(place) {
    let parts = place.split("#", 2);
    let path = parts[0];
    if parts.len() == 1 {
        return #{ place: place, file: path, line: 1, version: read_text(path).split()[0] };
    }
    let value = if path.ends_with(".toml") { read_toml(path) } else if path.ends_with(".json") { read_json(path) } else { read_yaml(path) };
    for key in parts[1].split(".") {
        value = value?[key];
    }
    #{ place: place, file: path, line: line_of(path, parts[1]), version: value }
}

fn plain(version) {
    find_all(`${version}`, `^[v=]?(.*)`)[0].groups[0]
}

if type_of(params.files) != "array" || params.files.len() < 2 {
    throw "`files` must list at least two places";
}

let all = params.files.map(|place| version_at(place));
for other in all {
    if other.version == () {
        fail(`${other.place} is not there`, #{ file: other.file, help: "correct the key in `files`" });
    } else if all[0].version != () && plain(other.version) != plain(all[0].version) {
        fail(`${other.place} is ${other.version}, but ${all[0].place} is ${all[0].version}`, #{
            file: other.file,
            line: other.line,
            help: "set both to the same version",
        });
    }
}
