//! The search that decides which files are parsed. Most of a project's are not.

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexSet};
use truth_syntax::origin::Origin;
use truth_syntax::paths;

use crate::language::Language;

/// The languages that are not parsed. A pattern finds their variables, and that they have routes.
const SEARCHED_ONLY: &[&str] = &["rs", "rb", "java", "kt", "cs", "ex", "proto"];
/// These say where an import leads.
const PROJECT_FILES: &[&str] = &["package.json", "tsconfig.json", "jsconfig.json", "go.mod"];

/// The frameworks of JavaScript whose routers are read.
const SCRIPT_ROUTERS: &str = r#"["'](?:express|hono|@hono/zod-openapi|fastify|fastify-plugin|@nestjs/core)["']|@(?:Controller|Module)\("#;

/// What a file may have in it.
#[derive(Clone, Copy, Default)]
pub struct Signs {
    pub routes: bool,
    pub calls_or_variables: bool,
}

impl Signs {
    pub fn any(self) -> bool {
        self.routes || self.calls_or_variables
    }
}

/// Whether a change to this file can change the facts. Tests and copies of other code cannot.
pub fn is_read(path: &str) -> bool {
    let is_code = Language::of(path).is_some()
        || paths::extension(path).is_some_and(|ending| SEARCHED_ONLY.contains(&ending));
    is_code
        || PROJECT_FILES.contains(&paths::file_name(path))
        || paths::file_name(path).starts_with("tsconfig.")
}

/// Below a folder whose names are a URL's, `test` and `templates` are words like any other.
pub fn origin(path: &str) -> Origin {
    let marks = [
        "app/",
        "pages/",
        "routes/",
        "routers/",
        "api/",
        "controllers/",
        "handlers/",
        "views/",
    ];
    let starts = marks.iter().filter_map(|mark| {
        path.match_indices(mark)
            .map(|(at, _)| at)
            .find(|at| *at == 0 || path[..*at].ends_with('/'))
    });
    let (above, below) = path.split_at(starts.min().unwrap_or(path.len()));
    let name = paths::file_name(path);
    let is_test = name.contains(".test.")
        || name.contains(".spec.")
        || name.contains("-spec.")
        || name.contains(".stories.")
        || name.contains("_test.")
        || name.starts_with("test_")
        || below.contains("/tests/")
        || below.contains("/__") && !name.starts_with("__")
        || below.contains("/e2e/");
    match Origin::of(path) {
        _ if is_test => Origin::Test,
        Origin::Test | Origin::Sample | Origin::Fixture if !below.is_empty() => {
            Origin::of(&format!("{above}_"))
        }
        other => other,
    }
}

pub fn is_searched(path: &str) -> bool {
    let is_hidden = path
        .split('/')
        .any(|name| name.starts_with('.') && name != ".well-known");
    let is_own = match origin(path) {
        Origin::Own => true,
        // A generated client or server is as much the project's as one that is written.
        Origin::Generated => !path.contains(".min.") && !path.split('/').any(|name| name == "dist"),
        _ => false,
    };
    is_read(path) && is_own && !is_hidden && !path.ends_with(".json") && !path.ends_with(".mod")
}

/// The first pattern finds routes, and the others calls and variables.
fn patterns(language: Language) -> &'static RegexSet {
    fn set(patterns: &[&str]) -> RegexSet {
        RegexSet::new(patterns.iter().map(|pattern| format!("(?-u){pattern}")))
            .expect("the patterns are valid")
    }
    static JAVASCRIPT: LazyLock<RegexSet> = LazyLock::new(|| {
        set(&[
            &format!(
                r#"{SCRIPT_ROUTERS}|["'](?:koa|@koa/router|elysia|h3|node:http|http)["']|\b(?:\w*[aA]pp|\w*[rR]outer|server|fastify|routes)\s*\.(?:get|post|put|patch|delete|all|use|route|register)\b|Bun\.serve|\.(?:setGlobalPrefix|enableVersioning)\("#
            ),
            r#"(?i:fetch\w*|axios|\bky|swr\w*|request|api\w*|client|\.(?:get|post|put|patch|delete))(?:<[^(]*>)?\([^)"'`]{0,60}["'`](?:\$\{[^}]*\})?/[\w$]|\b(?:url|path)\s*:\s*["'`]/\w|\bfetch(?:<[^(]*>)?\(|useSWR|["'](?:ky|axios)["']|\.(?:get|post|put|patch|delete)(?:<[^(]*>)?\(\s*(?:\w+\(|`|["'][\w-]+/)"#,
            r#"process\.env|import\.meta\.env|Bun\.env|Deno\.env|["']\$env/|createEnv|(?i:env)\w*\(\s*["'][A-Z][A-Z0-9_]+["']"#,
        ])
    });
    static PYTHON: LazyLock<RegexSet> = LazyLock::new(|| {
        set(&[
            r#"\b(?:FastAPI|\w*Router|Flask|Blueprint|Starlette|Quart|Sanic|Litestar|NinjaAPI|urlpatterns|ROOT_URLCONF)\b|\.(?:include_router|register_blueprint|add_url_rule|add_api_route|add_resource|add_route|add_get|add_post)\(|@[\w.]+\.(?:get|post|put|patch|delete|route|api_route)\("#,
            r#"\benviron\b|getenv|BaseSettings|class \w+\(\w*Settings\w*|(?i:env|config)[\w.]*\(\s*["'][A-Z][A-Z0-9_]+["']"#,
        ])
    });
    static GO: LazyLock<RegexSet> = LazyLock::new(|| {
        set(&[
            r#"\b(?:chi\.(?:New|Router|Mux)|gin\.(?:New|Default|Engine|RouterGroup|IRoute)|echo\.(?:New|Echo|Group)|ServeMux|ListenAndServe)|\.(?:Handle|HandleFunc|Mount|Route|Group|GET|POST|PUT|PATCH|DELETE)\(|\.(?:Get|Post|Put|Patch|Delete)\("/|\bPath:\s+"/"#,
            r#"Getenv|LookupEnv|\benv(?:config)?:"|(?i:env)\w*\(\s*"[A-Z][A-Z0-9_]+""#,
        ])
    });
    static PHP: LazyLock<RegexSet> = LazyLock::new(|| {
        set(&[
            r"\bRoute::|withRouting\(|#\[Route\(",
            r"\b(?:get)?env\(|\$_ENV\[",
        ])
    });
    match language {
        Language::JavaScript => &JAVASCRIPT,
        Language::Python => &PYTHON,
        Language::Go => &GO,
        Language::Php => &PHP,
    }
}

pub fn signs(path: &str, language: Language, text: &str) -> Signs {
    let found = patterns(language).matches(text.as_bytes());
    Signs {
        routes: found.matched(0) || paths::file_name(path).starts_with("next.config."),
        calls_or_variables: found.iter().any(|pattern| pattern > 0)
            || (language == Language::JavaScript && hands_on_path(text)),
    }
}

pub fn may_make_script_router(text: &str) -> bool {
    static ROUTERS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(SCRIPT_ROUTERS).expect("the pattern is valid"));
    ROUTERS.is_match(text.as_bytes())
}

/// Whether a piece of Python has no sign of a route or a variable, nor a name that may be a variable's.
pub fn is_idle_python(path: &str, code: &str) -> bool {
    static NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)["'][A-Z][A-Z0-9]*_[A-Z0-9_]+["']"#).expect("the pattern is valid")
    });
    let code = code.as_bytes();
    path.ends_with(".py") && !patterns(Language::Python).is_match(code) && !NAME.is_match(code)
}

/// Whether a function is given a path. It may be the project's own wrapper of `fetch`.
fn hands_on_path(text: &str) -> bool {
    static PATH_ARGUMENT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)\(\s*(?:["'][A-Za-z]+["'],\s*)?["'`]/[a-z]"#)
            .expect("the pattern is valid")
    });
    // To leave these out only saves time.
    const OTHERS: [&str; 10] = [
        "push", "replace", "navigate", "goto", "redirect", "Path", "With", "includes", "join",
        "URL",
    ];
    PATH_ARGUMENT.find_iter(text.as_bytes()).any(|found| {
        !OTHERS
            .iter()
            .any(|name| text[..found.start()].ends_with(name))
    })
}
