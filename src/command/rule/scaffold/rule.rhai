//! No settings file turns debugging on. (Say here what your rule claims.)

// The parameters, which `with = { … }` in the manifest can set.
fn defaults() {
    #{ files: "config/*.toml" }
}

for path in glob(params.files) {
    for found in find_all(read_text(path), `(?m)^debug *= *true`) {
        fail("debugging is on", #{ file: path, line: found.line, help: "set it to false" });
    }
}
