//! Each kind of package file at the top has one tracked lockfile, so that every install gets the same versions.

fn defaults() {
    #{}
}

let lockfiles = #{
    "package.json": ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb"],
    "pyproject.toml": ["uv.lock", "poetry.lock", "pdm.lock", "pylock.toml", "pixi.lock"],
    "Cargo.toml": ["Cargo.lock"],
    "Gemfile": ["Gemfile.lock"],
    "composer.json": ["composer.lock"],
};
let tracked = tracked_files();

for file in lockfiles.keys().filter(|name| exists(name)) {
    let found = lockfiles[file].filter(|name| name in tracked);
    if found.is_empty() {
        fail(`${file} has no tracked lockfile`, #{ file: file, severity: "warning", help: `commit one, such as ${lockfiles[file][0]}` });
    } else if found.len() > 1 {
        fail(`${file} has two lockfiles, ${found[0]} and ${found[1]}`, #{ file: found[1], severity: "warning", help: "delete the one that is not used" });
    }
}
