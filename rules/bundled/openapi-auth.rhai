//! Every operation in an OpenAPI file asks for credentials, but for those in `open`, such as "GET /health".

fn defaults() {
    #{ spec: "openapi.yaml", open: [] }
}

let spec = if params.spec.ends_with(".json") { read_json(params.spec) } else { read_yaml(params.spec) };

for path in spec.paths.keys().filter(|key| key.starts_with("/")) {
    let item = spec.paths[path] ?? #{};
    if "$ref" in item {
        undecided(`${path} is defined in another place, which this rule does not follow`);
    }
    for method in ["get", "put", "post", "delete", "patch", "head", "query"].filter(|method| method in item) {
        let route = `${method.to_upper()} ${path}`;
        let choices = item[method]?.security ?? spec.security ?? [];
        // An empty choice makes credentials optional.
        if (choices.is_empty() || choices.some(|choice| choice.is_empty())) && route !in params.open {
            fail(`${route} asks for no credentials`, #{
                file: params.spec,
                line: line_of(params.spec, ["paths", path, method]),
                help: "give it `security`, or list it in the rule's `open`",
            });
        }
    }
}
