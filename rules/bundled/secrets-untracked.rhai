//! git tracks no dotenv file, private key or credentials file.

fn defaults() {
    #{
        files: [
            "**/.env",
            "**/.env.*",
            "**/id_{rsa,dsa,ecdsa,ed25519}",
            "**/*.{p12,pfx}",
            "**/.{netrc,pgpass}",
            "**/*.tfstate",
        ],
        allow: [],
    }
}

fn matches_any(path, patterns) {
    patterns.some(|pattern| glob_matches(path, pattern))
}

// A .pem or .key file can also be a certificate or a public key, so its text decides.
fn is_private_key(path) {
    let is_key_file = glob_matches(path, "**/*.{pem,key}") && exists(path);
    is_key_file && read_text(path).contains("PRIVATE KEY-----")
}

// dotenvx and SOPS make a dotenv file that is meant to be committed, with some public data in it.
fn is_encrypted_dotenv(path) {
    if !glob_matches(path, "**/.env*") || !exists(path) {
        return false;
    }
    let variables = dotenv_names(path).filter(|variable| !variable.empty);
    let is_public = |variable| matches(variable.name, "^(DOTENV_PUBLIC_KEY|sops_)");
    variables.some(|variable| variable.encrypted)
        && variables.all(|variable| variable.encrypted || is_public.call(variable))
}

let samples = ["**/*.{example,sample,template,dist,defaults,schema}", "**/.env.example.*"];

for path in tracked_files() {
    let is_secret = matches_any(path, params.files) || is_private_key(path);
    if !is_secret || matches_any(path, samples) || matches_any(path, params.allow) {
        continue;
    }
    if is_encrypted_dotenv(path) {
        continue;
    }
    fail(`git tracks ${path}, which holds secrets`, #{
        file: path,
        help: "run `git rm --cached` on it, add it to .gitignore, and rotate what it held; "
            + "or list it in `allow`",
    });
}
