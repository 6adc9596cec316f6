//! git tracks no dotenv file, private key or credentials file.

fn defaults() {
    #{
        files: ["**/.env", "**/.env.*", "**/id_{rsa,dsa,ecdsa,ed25519}", "**/*.{p12,pfx}", "**/.{netrc,pgpass}", "**/*.tfstate"],
        allow: [],
    }
}

let samples = ["**/*.{example,sample,template,dist,defaults,schema}", "**/.env.example.*"];

for path in tracked_files() {
    let fits = |glob| glob_matches(path, glob);
    // A .pem or .key file may as well be a certificate or a public key, so its text decides.
    let is_secret = params.files.some(fits)
        || (fits.call("**/*.{pem,key}") && exists(path) && read_text(path).contains("PRIVATE KEY-----"));
    if is_secret && !samples.some(fits) && !params.allow.some(fits) {
        fail(`git tracks ${path}, which holds secrets`, #{
            file: path,
            help: "run `git rm --cached` on it, add it to .gitignore, and rotate what it held; or list it in `allow`",
        });
    }
}
