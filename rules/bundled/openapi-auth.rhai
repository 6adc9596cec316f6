//! Every operation in an OpenAPI file asks for credentials, except those in `open`, such as
//! "GET /health".

fn defaults() {
    #{ spec: "openapi.yaml", open: [] }
}

// A request may meet any one of the choices, so an empty choice makes credentials optional.
fn needs_credentials(choices) {
    !choices.is_empty() && !choices.some(|choice| choice.is_empty())
}

let methods = ["get", "put", "post", "delete", "patch", "head", "query"];
let is_json = params.spec.ends_with(".json");
let spec = if is_json { read_json(params.spec) } else { read_yaml(params.spec) };

for path in spec.paths.keys().filter(|key| key.starts_with("/")) {
    let operations = spec.paths[path] ?? #{};
    if "$ref" in operations {
        undecided(`${path} is defined in another place, which this rule does not follow`);
    }
    for method in methods.filter(|method| method in operations) {
        let route = `${method.to_upper()} ${path}`;
        let choices = operations[method]?.security ?? spec.security ?? [];
        if needs_credentials(choices) || route in params.open {
            continue;
        }
        fail(`${route} asks for no credentials`, #{
            file: params.spec,
            line: line_of(params.spec, ["paths", path, method]),
            help: "give it `security`, or list it in the rule's `open`",
        });
    }
}
