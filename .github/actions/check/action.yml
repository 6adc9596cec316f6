name: truth check
description: Builds truth, and annotates each line that is no longer true.
inputs:
  arguments:
    description: Further arguments of `truth check`, separated by spaces
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      env:
        ARGUMENTS: ${{ inputs.arguments }}
      run: |
        cargo install --quiet --locked --path "$GITHUB_ACTION_PATH/../../.." --root "$RUNNER_TEMP/truth"
        read -ra arguments <<<"$ARGUMENTS"
        "$RUNNER_TEMP/truth/bin/truth" check --format github "${arguments[@]}"
