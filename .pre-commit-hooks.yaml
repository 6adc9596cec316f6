- id: truth
  name: truth check
  description: Checks that what the project says about itself is still true.
  # With nothing staged, as under --all-files in CI, there is no base and every finding counts.
  entry: >-
    sh -c 'base=${PRE_COMMIT_FROM_REF:-$(git diff --cached --quiet || git rev-parse --quiet --verify HEAD)};
    exec truth check ${base:+--since "$base" --live} "$@"' truth
  language: rust
  pass_filenames: false
  always_run: true
