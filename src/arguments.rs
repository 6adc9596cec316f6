//! The command line.

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand, ValueEnum};
use truth_engine::manifest::values::Period;
use truth_engine::settings;

/// Checks whether what a project says about itself is true right now.
#[derive(Parser)]
#[command(
    name = "truth",
    version,
    after_help = "Exit codes: 0 PASS, 1 DRIFT, 2 ERROR"
)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// When to use colour
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    #[arg(default_missing_value = "always", num_args = 0..=1)]
    pub color: Color,
}

#[derive(Subcommand)]
pub enum Command {
    /// Observe the system and judge every claim
    Check(Box<Check>),
    /// Write a first manifest from what this folder has and runs
    Init,
    /// Write or renew the fingerprints of instruction files in the manifest
    Pin(Pin),
    /// Check that one path, symbol, flag or command exists
    Ref(Reference),
    /// Write, test and list rules
    Rule(Rule),
    /// Record what an agent's runtime, a checkout, a unit, a process or the manifest's claims are now
    Snapshot(Snapshot),
    /// Compare two snapshots
    Diff(Diff),
    /// Take a snapshot as a baseline was taken, and compare the two
    Verify(Verify),
    /// Gate an agent's risky commands: read a PreToolUse payload on stdin, exit 2 to block
    Hook {
        #[command(subcommand)]
        command: Option<HookCommand>,
    },
    /// Serve MCP on stdio
    Mcp,
    /// Give one verdict from many hosts' JSON reports
    Merge(Merge),
    /// Say what a finding's code means and what to do about it
    Explain {
        /// A code such as route/ghost, or a family such as route [default: list them all]
        code: Option<String>,
    },
    /// Print the manifest's JSON Schema, for editors
    Schema,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print a man page
    Man {
        /// One of the commands [default: truth itself]
        command: Option<String>,
    },
}

#[derive(Args)]
pub struct Merge {
    /// One for each host, named after it; a folder stands for its .json files
    #[arg(required = true)]
    pub reports: Vec<PathBuf>,
    /// The answer's format
    #[arg(long, default_value = "human")]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum ReportFormat {
    Human,
    Json,
    Sarif,
    Junit,
    Github,
    Markdown,
    Prometheus,
}

#[derive(Subcommand)]
pub enum HookCommand {
    /// Register the hook in this project's settings
    Install { client: Client },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Client {
    Claude,
    Codex,
}

#[derive(Args)]
pub struct Targets {
    /// Codex in this workspace, as its app-server resolves it
    #[arg(long, value_name = "DIR")]
    pub codex: Option<PathBuf>,
    /// Also start an ephemeral thread, for its model, sandbox and instructions
    #[arg(long, requires = "codex")]
    pub resolve_thread: bool,
    /// Also start its MCP servers, for their tools
    #[arg(long, requires = "codex")]
    pub resolve_mcp: bool,
    /// Claude Code in this workspace, as its files declare it
    #[arg(long, value_name = "DIR")]
    pub claude: Option<PathBuf>,
    /// This git checkout
    #[arg(long, value_name = "DIR")]
    pub git: Option<PathBuf>,
    /// This systemd unit
    #[arg(long, value_name = "NAME")]
    pub unit: Option<String>,
    /// This process
    #[arg(long)]
    pub pid: Option<u32>,
    #[command(flatten)]
    pub which: WhichManifest,
}

#[derive(Args)]
pub struct Snapshot {
    #[command(flatten)]
    pub targets: Targets,
    /// Write it to this file
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
}

#[derive(Args)]
pub struct Comparison {
    /// Count only changes in this, such as codex.thread.model
    #[arg(long, value_name = "SELECTOR")]
    pub protect: Vec<String>,
    /// The answer's format
    #[arg(long, default_value = "human")]
    pub format: Format,
}

#[derive(Args)]
pub struct Diff {
    /// The earlier snapshot, in which selectors are looked up
    pub before: PathBuf,
    /// The later snapshot
    pub after: PathBuf,
    #[command(flatten)]
    pub comparison: Comparison,
}

#[derive(Args)]
pub struct Verify {
    /// A file that `truth snapshot` wrote
    pub baseline: PathBuf,
    #[command(flatten)]
    pub targets: Targets,
    #[command(flatten)]
    pub comparison: Comparison,
    /// Accept the changes: replace the baseline with the new snapshot
    #[arg(long, conflicts_with = "protect")]
    pub update: bool,
}

#[derive(Args)]
pub struct Rule {
    #[command(flatten)]
    pub which: WhichManifest,
    #[command(subcommand)]
    pub command: RuleCommand,
}

#[derive(Subcommand)]
pub enum RuleCommand {
    /// Start a rule: its script, two tests, and its entry in the manifest
    New { name: String },
    /// Run rules' tests
    Test {
        /// Rules, by name or file [default: all of this project's]
        names: Vec<String>,
        /// List each test, with what its script printed
        #[arg(short, long)]
        verbose: bool,
    },
    /// List this project's rules and the bundled ones, with their parameters
    List,
    /// Print a definitions file for rhai's language server
    Definitions,
}

#[derive(Args)]
pub struct WhichManifest {
    /// The manifest [default: the nearest truth.toml]
    #[arg(short, long, global = true, value_name = "FILE")]
    pub manifest: Option<PathBuf>,
    /// Lay [profile.NAME] over the manifest
    #[arg(long, value_name = "NAME", env = settings::PROFILE, hide_env_values = true)]
    pub profile: Option<String>,
}

#[derive(Args)]
pub struct Check {
    #[command(flatten)]
    pub which: WhichManifest,
    /// Set an entry of [vars]
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = assignment)]
    pub vars: Vec<(String, String)>,
    /// Judge only these claims: an id, where * matches any text, or tag:NAME
    #[arg(long, value_name = "GLOB")]
    pub only: Vec<String>,
    /// Leave these claims out
    #[arg(long, value_name = "GLOB")]
    pub skip: Vec<String>,
    /// Also judge the claims of this document, or of the Markdown files in this folder
    #[arg(long = "import", value_name = "FILE")]
    pub imports: Vec<PathBuf>,
    /// The URL of the only server
    #[arg(long, value_name = "URL")]
    pub base_url: Option<String>,
    /// Look in this dotenv file for what the shell does not set
    #[arg(long = "env-file", value_name = "FILE")]
    pub env_files: Vec<PathBuf>,
    /// Look again until all holds or this time is up, such as 30s
    #[arg(long, value_name = "TIME")]
    pub wait: Option<Period>,
    /// The lowest severity that fails the run [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<FailOn>,
    /// Fail if the score is under this
    #[arg(long, value_name = "0-100", value_parser = clap::value_parser!(u8).range(..=100))]
    pub min_score: Option<u8>,
    /// Make an undecided claim an ERROR
    #[arg(long)]
    pub strict: bool,
    /// Send the writes of routes that have `send = true`
    #[arg(long)]
    pub allow_writes: bool,
    /// The report's format
    #[arg(long, default_value = "human")]
    pub format: ReportFormat,
    /// Write the report to this file; the verdict is still shown
    #[arg(short, long, value_name = "FILE")]
    pub output: Option<PathBuf>,
    /// Show only the verdict, and nothing on a PASS
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,
    /// Show every claim with its evidence, and what imports left out
    #[arg(short, long)]
    pub verbose: bool,
}

#[derive(Args)]
pub struct Pin {
    #[command(flatten)]
    pub which: WhichManifest,
    /// The files to pin [default: all that [instruction] names]
    pub paths: Vec<PathBuf>,
}

#[derive(Args)]
pub struct Reference {
    /// What sort of thing it is
    pub kind: ReferenceKind,
    /// What to look for; it may start with -
    #[arg(allow_hyphen_values = true)]
    pub value: String,
    /// The folder to look in [default: the manifest's, or else the git root]
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
    /// The answer's format
    #[arg(long, default_value = "human")]
    pub format: Format,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Color {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Format {
    Human,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FailOn {
    Warning,
    Critical,
    Never,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum ReferenceKind {
    Path,
    Symbol,
    Flag,
    Command,
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=')
        .map(|(name, value)| (name.to_owned(), value.to_owned()))
        .ok_or("write it as NAME=VALUE")
}
