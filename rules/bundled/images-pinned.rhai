//! Dockerfiles and Compose files give each image a version or a digest, and never `latest`.

fn defaults() {
    #{ allow: [] }
}

fn is_pinned(image) {
    // A variable after the last slash may hold the version.
    if matches(image, `\$[^/]*$|\}$`) && !image.ends_with(":latest") {
        return true;
    }
    let has_tag_or_digest = matches(image, `[:@][^/]+$`);
    has_tag_or_digest && !image.ends_with(":latest")
}

fn check_image(image, path, line) {
    if is_pinned(image) || params.allow.some(|pattern| glob_matches(image, pattern)) {
        return;
    }
    fail(`the image ${image} has no fixed version`, #{
        file: path,
        line: line,
        severity: "warning",
        help: "add a version tag or a digest",
    });
}

// This matches `FROM --option image AS stage`.
let from_line = `(?mi)^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*(\S+)(?:[ \t]+AS[ \t]+(\S+))?[ \t\r]*$`;

for path in glob("**/{Dockerfile,Dockerfile.*,*.Dockerfile,Containerfile}") {
    let stages = ["scratch"];
    for found in find_all(read_text(path), from_line) {
        let image = found.groups[0];
        let stage = found.groups[1];
        if image !in stages {
            check_image(image, path, found.line);
        }
        stages.push(stage);
    }
}

for path in glob("**/{compose,docker-compose}*.{yml,yaml}") {
    let services = read_yaml(path)?.services ?? #{};
    for name in services.keys() {
        let service = services[name];
        // With `build`, `image` only names the result, so nothing is pulled.
        if service?.image != () && service.build == () {
            check_image(service.image, path, line_of(path, ["services", name, "image"]));
        }
    }
}
