- id: truth
  name: truth check
  description: Checks that what the project says about itself is still true.
  entry: truth check
  language: rust
  pass_filenames: false
  always_run: true
