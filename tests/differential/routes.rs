//! The routes that are read from code, against each framework's own list of them.

use std::collections::BTreeSet;

use crate::need;
use crate::support::{Project, require, succeeds};

type Files<'a> = &'a [(&'a str, &'a str)];

fn shape(line: &str) -> String {
    let parameter = regex::Regex::new(r"\(\?P<\w+>[^)]*\)|\{[^}]*\}|<[^>]*>|:\w+|\*\w*").unwrap();
    let (method, path) = line.split_once(' ').unwrap();
    let path = parameter.replace_all(path, "{}").replace(['^', '$'], "");
    format!("{} /{}", method.to_uppercase(), path.trim_matches('/'))
}

/// `ask` makes the framework print a line for each route. A file whose name has `test` is not read.
#[track_caller]
fn holds(project: &Project, files: Files, ask: &[&str], least: usize) {
    files
        .iter()
        .for_each(|(name, text)| drop(project.write(name, text)));
    let printed = project.run(ask[0], &ask[1..]);
    let own: BTreeSet<String> = printed.exits(0).stdout.lines().map(shape).collect();
    assert!(own.len() >= least, "{}", printed.output);
    let list = project
        .truth(&["list", "routes", "--format", "json"])
        .json();
    let line = |route: &serde_json::Value| {
        format!(
            "{} {}",
            route["method"].as_str().unwrap(),
            route["path"].as_str().unwrap()
        )
    };
    let read: BTreeSet<String> = list["routes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|route| shape(&line(route)))
        .collect();
    assert_eq!(read, own);
    assert_eq!(list["gaps"], serde_json::json!([]));
}

fn python(files: Files, program: &str, least: usize) {
    need!("web-python");
    holds(
        &Project::new(),
        files,
        &["web-python", "-B", "-c", program],
        least,
    );
}

#[test]
fn fastapi_has_the_routes_that_are_read() {
    let files = [
        ("lib/__init__.py", ""),
        (
            "lib/names.py",
            "class Paths:\n    ROOT: str = '/api'\n\npaths = Paths()\nVERSION = 2\nSHELF = 'shelves'\n",
        ),
        (
            "lib/guard.py",
            "def guarded(add, path):\n    def decorate(handler):\n        return add(path)(handler)\n    return decorate\n",
        ),
        (
            "lib/books.py",
            r#"
import fastapi
from .guard import guarded
from .names import SHELF

router = fastapi.APIRouter(prefix="/books")
unused = fastapi.APIRouter()

@router.get("")
@router.get(f"/{SHELF}/{{shelf}}")
def index(): ...

@guarded(router.delete, "/{id}")
def drop(id: int): ...

@unused.get("/never")
def never(): ...

for action in ("lend", "return"):
    router.add_api_route("/{id}/" + action, drop, methods=["POST"])
"#,
        ),
        (
            "lib/main.py",
            r#"
from fastapi import APIRouter, FastAPI
from lib import books
from lib.names import paths

def add_health(app):
    app.api_route("/health", methods=["GET", "PUT"])(lambda: "")

def create():
    app, api = FastAPI(), APIRouter(prefix=paths.ROOT)
    api.include_router(books.router, prefix="/v1")
    app.include_router(api)
    add_health(app)
    return app
"#,
        ),
    ];
    let program = "import lib.main\nfor path, item in lib.main.create().openapi()['paths'].items():\n  for method in item: print(method, path)";
    python(&files, program, 7);
}

#[test]
fn flask_has_the_routes_that_are_read() {
    let files = [
        (
            "loans.py",
            r#"
from flask import Blueprint
loans = Blueprint("loans", __name__, url_prefix="/loans")
fines = Blueprint("fines", __name__, url_prefix="/<int:loan>/fines")

@loans.route("/", methods=("GET", "POST"))
def index(): ...

@fines.delete("/<uuid:id>")
def waive(): ...

loans.register_blueprint(fines)
"#,
        ),
        (
            "site_app.py",
            r#"
import flask
from loans import loans
app = flask.Flask(__name__, static_folder=None)
app.register_blueprint(loans)
app.register_blueprint(loans, name="old", url_prefix="/v0/loans")
app.add_url_rule("/files/<path:name>", view_func=lambda name: "")
"#,
        ),
    ];
    let program = "import site_app\nfor rule in site_app.app.url_map.iter_rules():\n  for method in rule.methods - {'HEAD', 'OPTIONS'}: print(method, rule.rule)";
    python(&files, program, 7);
}

#[test]
fn django_has_the_routes_that_are_read() {
    let files = [
        ("config/__init__.py", ""),
        (
            "config/settings.py",
            "ROOT_URLCONF = 'config.urls'\nINSTALLED_APPS = ['django.contrib.auth', 'django.contrib.contenttypes']\n",
        ),
        (
            "config/urls.py",
            r#"
from django.urls import include, path, re_path
from books.views import page
urlpatterns = [path("api/", include("books.urls")), path("a/", include([path("<int:n>/", page)]))]
urlpatterns += [re_path(r"^years/(?P<year>[0-9]{4})/$", page)]
"#,
        ),
        ("books/__init__.py", ""),
        (
            "books/old_urls.py",
            "from django.urls import path\nurlpatterns = [path('never/', print)]\n",
        ),
        (
            "books/views.py",
            r#"
from rest_framework import mixins, viewsets
from rest_framework.decorators import action

def page(request): ...

class Books(viewsets.ReadOnlyModelViewSet):
    lookup_field = "isbn"
    @action(detail=True, methods=["post"], url_path="lend-out")
    def lend(self, request): ...

class Fines(mixins.CreateModelMixin, viewsets.GenericViewSet):
    def destroy(self, request, pk): ...
"#,
        ),
        (
            "books/urls.py",
            r#"
from rest_framework.routers import SimpleRouter
from . import views
router = SimpleRouter()
router.register("books", views.Books, basename="book")
router.register(r"fines", views.Fines, basename="fine")
urlpatterns = router.urls
"#,
        ),
    ];
    let program = r#"
import os, django
os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
django.setup()
def walk(patterns, start):
    for one in patterns:
        if hasattr(one, "url_patterns"):
            walk(one.url_patterns, start + str(one.pattern))
        else:
            for method in getattr(one.callback, "actions", "*"): print(method, start + str(one.pattern))
walk(django.urls.get_resolver().url_patterns, "/")
"#;
    python(&files, program, 7);
}

#[test]
fn express_has_the_routes_that_are_read() {
    need!("node");
    require(
        "Debian's node-express",
        std::path::Path::new("/usr/share/nodejs/express").exists(),
    );
    let files = [
        (
            "books.js",
            r#"
const router = require("express").Router(), end = (_, reply) => reply.end();
router.route("/:id").get(end).put(end);
for (const name of ["new", "old"]) router.get(`/lists/${name}`, end);
module.exports = router;
"#,
        ),
        (
            "loans.js",
            "module.exports = (app, start) => { app.post([start + '/loans', '/lend'], () => {}); };",
        ),
        (
            "unused.js",
            "const router = require('express').Router();\nrouter.get('/never', () => {});",
        ),
        (
            "app.js",
            r#"
const express = require("express"), app = express(), START = "/api";
app.get("env");
app.use(express.json());
app.use(`${START}/books`, (_, __, next) => next(), require("./books"));
require("./loans")(app, START);
module.exports = app;
"#,
        ),
    ];
    let program = r#"
const walk = (stack, start) => stack.forEach(layer => {
  if (layer.route) for (const path of [layer.route.path].flat()) for (const method in layer.route.methods) console.log(method, start + path);
  else if (layer.handle.stack) walk(layer.handle.stack, start + layer.regexp.source.split("(")[0].replace(/[\\^]/g, "").replace("/?", ""));
});
walk(require("./app")._router.stack, "");
"#;
    let mut project = Project::new();
    project.set("NODE_PATH", "/usr/share/nodejs");
    holds(&project, &files, &["node", "-e", program], 6);
}

/// `code` has the function `routes`, and `main` prints what that has added.
fn go(library: &str, code: &str, main: &str) {
    need!("go");
    require(
        &format!("Debian's {library}"),
        std::path::Path::new("/usr/share/gocode/src")
            .join(library)
            .exists(),
    );
    let mut project = Project::new();
    let cache = format!("{}/go", env!("CARGO_TARGET_TMPDIR"));
    project
        .set("GO111MODULE", "off")
        .set("GOPATH", "/usr/share/gocode")
        .set("GOCACHE", &cache)
        .set("CGO_ENABLED", "0");
    let head = format!(
        "package main\nimport (\"fmt\"; \"net/http\"; \"{library}\")\nvar _ = http.MethodGet\n"
    );
    let files = [
        ("routes.go", &*format!("{head}{code}")),
        ("test-list.go", &format!("{head}{main}")),
    ];
    holds(
        &project,
        &files,
        &["go", "run", "routes.go", "test-list.go"],
        4,
    );
}

#[test]
fn chi_has_the_routes_that_are_read() {
    let code = r#"
const start = "/api"
type loans struct{}
func end(http.ResponseWriter, *http.Request) {}
func (loans) router() chi.Router { r := chi.NewRouter(); r.Post("/", end); return r }
func books(r chi.Router) { r.Get("/{id:[0-9]+}", end); r.With().MethodFunc(http.MethodPut, "/{id}/cover", end) }
func routes() chi.Router {
	r := chi.NewRouter()
	r.Route(fmt.Sprintf("%s/v1", start), func(r chi.Router) {
		r.Route("/books", books)
		r.Group(func(r chi.Router) { r.Delete("/me", end) })
	})
	r.Mount("/loans", loans{}.router())
	return r
}"#;
    let main = "func main() { chi.Walk(routes(), func(method, path string, _ http.Handler, _ ...func(http.Handler) http.Handler) error { fmt.Println(method, path); return nil }) }";
    go("github.com/go-chi/chi", code, main);
}

#[test]
fn gin_has_the_routes_that_are_read() {
    let code = r#"
type server struct{ engine *gin.Engine }
func end(*gin.Context) {}
func books(group *gin.RouterGroup) { group.GET("/:id", end); group.Handle(http.MethodPut, "", end) }
func (s *server) add() {
	api := s.engine.Group("/api", end)
	{ books(api.Group("books")); api.Use(end).POST(fmt.Sprintf("/%s", "loans"), end) }
	s.engine.GET("/files/*name", end)
}
func routes() *gin.Engine { s := &server{engine: gin.New()}; s.add(); return s.engine }"#;
    let main = "func main() { gin.SetMode(gin.ReleaseMode); for _, route := range routes().Routes() { fmt.Println(route.Method, route.Path) } }";
    go("github.com/gin-gonic/gin", code, main);
}

#[test]
fn echo_has_the_routes_that_are_read() {
    let code = r#"
func end(echo.Context) error { return fmt.Errorf("") }
func books(group *echo.Group) { group.GET("/:id", end); group.Match([]string{"PUT", "PATCH"}, "/:id", end) }
func routes() *echo.Echo { e := echo.New(); books(e.Group("/api").Group("/books")); e.Add("POST", "/loans", end); return e }"#;
    let main = "func main() { var e *echo.Echo = routes(); for _, route := range e.Routes() { fmt.Println(route.Method, route.Path) } }";
    go("github.com/labstack/echo", code, main);
}

/// A `ServeMux` has no list of its routes. So it is asked for each mix of some words, and names the pattern.
#[test]
fn net_http_has_the_routes_that_are_read() {
    need!("new-go");
    let code = r#"package main
import "net/http"
const start = "/api"
var end = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Pattern", r.Pattern); w.Header().Set("Rest", r.URL.Path) })
func logged(next http.Handler) http.Handler { return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { next.ServeHTTP(w, r) }) }
func books(mux *http.ServeMux) { mux.Handle("GET /books/{id}", end); mux.HandleFunc(http.MethodPut+" /books/{id}/cover", end) }
func routes() http.Handler {
	root, api, unused := http.NewServeMux(), http.NewServeMux(), http.NewServeMux()
	books(api)
	unused.Handle("GET /loans", end)
	root.Handle(start+"/", http.StripPrefix(start, logged(api)))
	root.Handle("/ping", end)
	for _, method := range []string{"GET", "PUT"} { root.Handle(method+" /loans/{id}", end) }
	return root
}
func serve() { http.ListenAndServe("", routes()) }
func init() { _ = serve }"#;
    let main = r#"package main
import ("fmt"; "net/http/httptest"; "strings")
func ask(path string, depth int) {
	for _, word := range []string{"api", "books", "cover", "loans", "ping"} {
		for _, method := range []string{"GET", "PUT"} {
			reply := httptest.NewRecorder()
			routes().ServeHTTP(reply, httptest.NewRequest(method, path+"/"+word, nil))
			if pattern := strings.Fields("* " + reply.Header().Get("Pattern")); len(pattern) > 1 {
				fmt.Println(pattern[len(pattern)-2], strings.TrimSuffix(path+"/"+word, reply.Header().Get("Rest"))+pattern[len(pattern)-1])
			}
		}
		if depth > 1 { ask(path+"/"+word, depth-1) }
	}
}
func main() { ask("", 4) }"#;
    let mut project = Project::new();
    project
        .set(
            "GOCACHE",
            &format!("{}/new-go", env!("CARGO_TARGET_TMPDIR")),
        )
        .set("CGO_ENABLED", "0")
        .set("GOTOOLCHAIN", "local");
    let files = [
        ("go.mod", "module shop\ngo 1.23\n"),
        ("routes.go", code),
        ("test-list.go", main),
    ];
    holds(&project, &files, &["new-go", "run", "."], 5);
}

#[test]
fn laravel_has_the_routes_that_are_read() {
    need!("php");
    let loads =
        "require 'Illuminate/Routing/autoload.php'; require 'Illuminate/Events/autoload.php';";
    require(
        "Debian's php-illuminate-routing",
        succeeds("php", &["-r", loads]),
    );
    let files = [(
        "routes/web.php",
        r#"<?php
use Illuminate\Support\Facades\Route;
Route::prefix('admin')->middleware('auth')->group(function () {
    Route::apiResource('books', 'Books')->except(['update']);
    Route::group(['prefix' => 'loans'], fn () => Route::match(['put', 'post'], '/{id}', 'Loans@edit'));
});
Route::resource('shelves.rows', 'Rows')->only('index', 'edit');
Route::get('/ping', function () { Route::get('/never', 'A@b'); })->name('ping');
"#,
    )];
    let program = format!(
        r#"{loads}
$router = new Illuminate\Routing\Router(new Illuminate\Events\Dispatcher);
Illuminate\Support\Facades\Route::swap($router);
require 'routes/web.php';
foreach ($router->getRoutes() as $route) foreach (array_diff($route->methods(), ['HEAD']) as $method) echo "$method ", $route->uri(), "\n";"#
    );
    holds(&Project::new(), &files, &["php", "-r", &program], 9);
}
