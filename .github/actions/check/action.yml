name: truth check
description: Builds truth, and annotates each line that is no longer true.
inputs:
  arguments:
    description: Further arguments of `truth check`, separated by spaces
    default: ""
  since:
    description: The commit whose stale lines do not fail the check. With "", all do
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        ARGUMENTS: ${{ inputs.arguments }}
        BASE: ${{ inputs.since }}
        BASE_OF_PULL_REQUEST: ${{ github.event.pull_request.base.sha }}
      run: |
        cargo install --quiet --locked --path "$GITHUB_ACTION_PATH/../../.." --root "$RUNNER_TEMP/truth"
        read -ra arguments <<<"$ARGUMENTS"
        # A pull request is merged into today's base branch, which may be ahead of the event's.
        if [[ -n $BASE && $BASE == "$BASE_OF_PULL_REQUEST" && $GITHUB_REF == refs/pull/*/merge && $(git rev-parse HEAD) == "$GITHUB_SHA" ]]; then
          BASE=$(git cat-file -p HEAD | sed -n '/^parent /{s///p;q;}')
        fi
        # The first push of a branch has only zeros before it.
        if [[ ! $BASE =~ ^0*$ ]]; then
          depth=()
          [[ $(git rev-parse --is-shallow-repository) == false ]] || depth=(--depth=1)
          if git cat-file -e "$BASE^{commit}" 2>/dev/null; then
            arguments=(--since "$BASE" --live "${arguments[@]}")
          elif git fetch --quiet --no-tags "${depth[@]}" origin "$BASE"; then
            arguments=(--since FETCH_HEAD --live "${arguments[@]}")
          else
            echo "::notice::the base commit cannot be fetched, so every finding counts"
          fi
        fi
        "$RUNNER_TEMP/truth/bin/truth" check --format github "${arguments[@]}"
