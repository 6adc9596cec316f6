//! The functions that scripts can call. Their reference and the editor's definitions are made from this list.

use std::sync::{Arc, LazyLock};

use rhai::{
    Array, Dynamic, FuncRegistration, INT, ImmutableString, Map, Module, NativeCallContext,
    RhaiNativeFunc,
};
use truth_engine::code::{Code, Severity};
use truth_engine::document::Syntax;
use truth_engine::document::dotenv::Dotenv;
use truth_engine::finding::Finding;
use truth_engine::observe::files;
use truth_engine::secret::Secret;
use truth_engine::source::Location;
use truth_engine::{paths, words};

use crate::run::{Answer, Session};
use crate::versions;

type Call<'a> = NativeCallContext<'a>;

pub struct Function {
    /// As rhai's definition files write it.
    pub signature: &'static str,
    pub about: &'static str,
}

impl Function {
    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    pub fn arity(&self) -> usize {
        self.signature.matches(": ").count()
    }
}

#[derive(Default)]
struct Registry {
    module: Module,
    functions: Vec<Function>,
}

impl Registry {
    fn add<A: 'static, const N: usize, const X: bool, R: rhai::Variant + Clone, const F: bool>(
        &mut self,
        signature: &'static str,
        about: &'static str,
        body: impl RhaiNativeFunc<A, N, X, R, F> + Send + Sync + 'static,
    ) {
        let function = Function { signature, about };
        assert_eq!(function.arity(), N, "{signature}");
        FuncRegistration::new(function.name())
            .with_volatility(true)
            .set_into_module(&mut self.module, body);
        self.functions.push(function);
    }
}

/// The functions that give a list which takes a look at the host.
pub const LISTS: [(&str, &str); 5] = [
    (
        "processes() -> Array",
        "Every process: `name`, `pid`, `command`, `user`, `startup`, `ports`.",
    ),
    (
        "listeners() -> Array",
        "Every listening socket: `address`, `port`, `protocol`, `public` (not on loopback), and `process` and `pid` \
         where they can be seen.",
    ),
    (
        "claims() -> Array",
        "The typed checkers' results: `id`, `kind`, `subject`, `status`, `tags`, `codes`, and `evidence`, a map such \
         as a route's `status`, `headers` and `latency_ms`.",
    ),
    (
        "tracked_files() -> Array",
        "The paths that git tracks under the manifest's folder.",
    ),
    (
        "source_files() -> Array",
        "The files that a symbol search reads: code that git does not ignore, no prose.",
    ),
];

static REGISTRY: LazyLock<(Arc<Module>, Vec<Function>)> = LazyLock::new(|| {
    let mut all = Registry::default();
    all.add(
        "fail(message: String)",
        "Reports that the rule does not hold. The script goes on.",
        |call: Call, message: &str| fail(call, message, Map::new()),
    );
    all.add(
        "fail(message: String, place: Map)",
        "As above, with any of `file`, `line`, `severity` and `help`.",
        fail,
    );
    all.add(
        "undecided(reason: String)",
        "Reports that the rule cannot be decided. The script goes on.",
        undecided,
    );
    all.add(
        "env(name: String) -> ?",
        "The variable's value, or `()`. The value is masked in messages.",
        env,
    );
    for (signature, about) in LISTS {
        all.add(signature, about, |call: Call| {
            Session::of(&call)?.list(call.fn_name())
        });
    }
    all.add(
        "glob(pattern: String) -> Array",
        "The matching files, sorted, whether git ignores them or not. Folders such as `node_modules` are entered only \
         by name.",
        glob,
    );
    all.add(
        "exists(path: String) -> bool",
        "Whether the file or folder is there.",
        exists,
    );
    all.add(
        "read_text(path: String) -> String",
        "The file's text, with its own line endings.",
        read_text,
    );
    all.add(
        "read_json(path: String) -> ?",
        "The file as maps and arrays. A `.jsonc` file, `tsconfig.json` and the like may have comments.",
        |call: Call, path: &str| read(&call, path, Syntax::Json),
    );
    all.add(
        "read_toml(path: String) -> Map",
        "The file as maps and arrays.",
        |call: Call, path: &str| read(&call, path, Syntax::Toml),
    );
    all.add(
        "read_yaml(path: String) -> ?",
        "The file as maps and arrays; several documents give an array.",
        |call: Call, path: &str| read(&call, path, Syntax::Yaml),
    );
    all.add(
        "line_of(path: String, key: String) -> ?",
        "The line of a key such as `\"package.version\"` in a JSON, TOML or YAML file, or `()`.",
        |call: Call, path: &str, key: &str| {
            line_of(call, path, key.split('.').map(|step| step.into()).collect())
        },
    );
    all.add(
        "line_of(path: String, steps: Array) -> ?",
        "As above, for keys with dots: `[\"paths\", \"/v1.0/users\"]`.",
        line_of,
    );
    all.add(
        "dotenv_names(path: String) -> Array",
        "The variables of a dotenv file: `name`, `line`, `commented`, `empty`. Never their values.",
        dotenv_names,
    );
    all.add(
        "matches(text: String, regex: String) -> bool",
        "Whether the regular expression matches anywhere in the text. For `(?m)`, a line may end in CRLF.",
        matches,
    );
    all.add(
        "find_all(text: String, regex: String) -> Array",
        "Every match: `text`, `line`, and `groups`, an array with `()` for a group that took no part.",
        find_all,
    );
    all.add(
        "glob_matches(path: String, pattern: String) -> bool",
        "Whether a path fits a glob, without a look at the disk.",
        glob_matches,
    );
    all.add(
        "compare_versions(a: String, b: String) -> int",
        "-1, 0 or 1, by semantic versioning. `v1.2` is `1.2.0`.",
        versions::compare,
    );
    all.add(
        "version_matches(version: String, range: String) -> bool",
        "Whether a version is in a range such as `>=18, <22`, `^1.2` or `18.x || 20.x`.",
        versions::matches,
    );
    all.add(
        "sha256(text: String) -> String",
        "The SHA-256 of a text, in hex.",
        |text: &str| files::sha256(text.as_bytes()),
    );
    all.add(
        "sha256_file(path: String) -> String",
        "The SHA-256 of a file's bytes, in hex.",
        sha256_file,
    );
    all.module.build_index();
    (Arc::new(all.module), all.functions)
});

pub fn module() -> Arc<Module> {
    REGISTRY.0.clone()
}

pub fn all() -> &'static [Function] {
    &REGISTRY.1
}

fn fail(call: Call, message: &str, place: Map) -> Answer<()> {
    const KEYS: [&str; 4] = ["file", "line", "severity", "help"];
    if let Some(key) = place.keys().find(|key| !KEYS.contains(&key.as_str())) {
        return Err(format!("`fail` takes no `{key}`; {}", words::suggest(key, KEYS)).into());
    }
    let session = Session::of(&call)?;
    let given = |key: &str| place.get(key).filter(|value| !value.is_unit());
    let mut finding = Finding::new(Code::RuleFailed, message);
    finding.help = given("help").map(Dynamic::to_string);
    if let Some(severity) = given("severity") {
        finding.severity = rhai::serde::from_dynamic::<Severity>(severity)
            .map_err(|_| "`severity` must be \"critical\", \"warning\" or \"note\"")?;
    }
    let line = given("line").map_or(Some(1), |line| {
        usize::try_from(line.as_int().ok()?)
            .ok()
            .filter(|line| *line > 0)
    });
    let line = line.ok_or("`line` must be a number from 1")?;
    if let Some(file) = given("file") {
        let path = session.world.resolve(&file.to_string())?;
        finding.location = Some(Location::line_of(
            paths::relative(&path, &session.report_folder),
            line,
        ));
    }
    session.report(finding)
}

fn undecided(call: Call, reason: &str) -> Answer<()> {
    Session::of(&call)?.report(Finding::new(Code::RuleUndecided, reason))
}

fn env(call: Call, name: &str) -> Answer<Dynamic> {
    let session = Session::of(&call)?;
    let value = session.world.variable(name);
    session.hide(value.clone());
    Ok(value.map_or(Dynamic::UNIT, |value| value.expose().into()))
}

fn glob(call: Call, pattern: &str) -> Answer<Array> {
    Ok(Session::of(&call)?
        .world
        .glob(pattern)?
        .into_iter()
        .map(Dynamic::from)
        .collect())
}

fn exists(call: Call, path: &str) -> Answer<bool> {
    let world = &Session::of(&call)?.world;
    Ok(world.files.exists(&world.resolve(path)?))
}

fn with_file<T>(
    call: &Call,
    written: &str,
    read: impl FnOnce(&crate::world::Files, &std::path::Path) -> Result<T, String>,
) -> Answer<T> {
    let world = &Session::of(call)?.world;
    let path = world.resolve(written)?;
    read(&world.files, &path).map_err(|why| {
        let near = world
            .files
            .nearest(&path)
            .filter(|_| !world.files.exists(&path));
        let help = near
            .map(|near| format!("; did you mean `{near}`?"))
            .unwrap_or_default();
        format!("cannot read `{written}`: {why}{help}").into()
    })
}

fn read_text(call: Call, path: &str) -> Answer<ImmutableString> {
    let text = with_file(&call, path, |files, path| files.text(path))?;
    let name = paths::file_name(path);
    if name.starts_with(".env") || name.ends_with(".env") {
        let session = Session::of(&call)?;
        match Dotenv::parse(&text) {
            Ok(dotenv) => session.hide(
                dotenv
                    .assignments
                    .into_iter()
                    .map(|assignment| assignment.value),
            ),
            Err(_) => session.hide(
                text.lines()
                    .map(|line| Secret::new(line.split_once('=').map_or(line, |it| it.1))),
            ),
        }
    }
    Ok(text)
}

fn read(call: &Call, path: &str, syntax: Syntax) -> Answer<Dynamic> {
    with_file(call, path, |files, path| {
        Ok(files.document(path, syntax)?.value.clone())
    })
}

fn line_of(call: Call, path: &str, steps: Array) -> Answer<Dynamic> {
    let syntax = match paths::extension(path) {
        Some("json" | "jsonc") => Syntax::Json,
        Some("toml") => Syntax::Toml,
        Some("yaml" | "yml") => Syntax::Yaml,
        _ => {
            return Err(
                format!("`line_of` reads .json, .toml and .yaml files, not `{path}`").into(),
            );
        }
    };
    let steps: Vec<_> = steps.iter().map(Dynamic::to_string).collect();
    let line = with_file(&call, path, |files, path| files.document(path, syntax))?
        .line_of(steps.iter().map(String::as_str));
    Ok(line.map_or(Dynamic::UNIT, |line| (line as INT).into()))
}

fn record<const N: usize>(fields: [(&str, Dynamic); N]) -> Dynamic {
    Dynamic::from_map(
        fields
            .into_iter()
            .map(|(key, value)| (key.into(), value))
            .collect(),
    )
}

fn dotenv_names(call: Call, path: &str) -> Answer<Array> {
    let parse = |text: &str| {
        Dotenv::parse(text).map_err(|error| format!("line {}: {}", error.line, error.message))
    };
    let assignments = with_file(&call, path, |files, path| parse(&files.text(path)?))?
        .assignments
        .into_iter();
    Ok(assignments
        .map(|it| {
            let empty = it.value.expose().is_empty();
            record([
                ("name", it.name.into()),
                ("line", (it.line as INT).into()),
                ("commented", it.commented.into()),
                ("empty", empty.into()),
            ])
        })
        .collect())
}

fn matches(call: Call, text: &str, regex: &str) -> Answer<bool> {
    Ok(Session::of(&call)?.regex(regex)?.is_match(text))
}

fn find_all(call: Call, text: &str, regex: &str) -> Answer<Array> {
    const MOST: usize = 100_000;
    let regex = Session::of(&call)?.regex(regex)?;
    let (mut line, mut counted) = (1, 0);
    let mut found = Array::new();
    for captures in regex.captures_iter(text) {
        if found.len() == MOST {
            return Err(format!("there are more matches than the limit of {MOST}").into());
        }
        let whole = captures.get_match();
        line += text[counted..whole.start()].matches('\n').count() as INT;
        counted = whole.start();
        let groups = captures
            .iter()
            .skip(1)
            .map(|group| group.map_or(Dynamic::UNIT, |it| it.as_str().into()))
            .collect();
        found.push(record([
            ("text", whole.as_str().into()),
            ("line", line.into()),
            ("groups", Dynamic::from_array(groups)),
        ]));
    }
    Ok(found)
}

fn glob_matches(call: Call, path: &str, pattern: &str) -> Answer<bool> {
    Session::of(&call)?.glob_matches(pattern, path)
}

fn sha256_file(call: Call, path: &str) -> Answer<String> {
    with_file(&call, path, |files, path| files.bytes(path)).map(|bytes| files::sha256(&bytes))
}
