//! Dockerfiles and Compose files give each image a version or a digest, and never `latest`.

fn defaults() {
    #{ allow: [] }
}

fn check(image, path, line) {
    let is_pinned = image.contains("$") || (matches(image, `[:@][^/]+$`) && !image.ends_with(":latest"));
    if !is_pinned && !params.allow.some(|glob| glob_matches(image, glob)) {
        fail(`the image ${image} has no fixed version`, #{ file: path, line: line, severity: "warning", help: "add a version tag or a digest" });
    }
}

for path in glob("**/{Dockerfile,Dockerfile.*,*.Dockerfile,Containerfile}") {
    let stages = ["scratch"];
    for found in find_all(read_text(path), `(?mi)^FROM[ \t]+(?:--\S+[ \t]+)*(\S+)(?:[ \t]+AS[ \t]+(\S+))?[ \t\r]*$`) {
        if found.groups[0] !in stages {
            check(found.groups[0], path, found.line);
        }
        stages.push(found.groups[1]);
    }
}

for path in glob("**/{compose,docker-compose}*.{yml,yaml}") {
    let services = read_yaml(path)?.services ?? #{};
    for name in services.keys() {
        // A service that is built here only names its image.
        if services[name]?.image != () && services[name].build == () {
            check(services[name].image, path, line_of(path, ["services", name, "image"]));
        }
    }
}
