# Fails a pull request that makes the CUDA build costlier, and says where and how to mend it.
# Copy it to .github/workflows/, and put your own build in the step "Build". The runner needs nvcc, ptxwatch and gh,
# and no GPU. Write the baseline on the same kind of machine: ptxwatch baseline -o costs.jsonl
name: CUDA compile costs

on:
  pull_request:

permissions:
  actions: read # for the SARIF of a private repository
  contents: read
  pull-requests: write
  security-events: write

concurrency:
  group: compile-costs-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    # A self-hosted runner must not build a fork's code, so such a pull request is checked only once a maintainer has
    # pushed it to a branch here. A fork can edit this file too: in the repository's settings for Actions, also require
    # approval for the workflows of all external contributors.
    if: ${{ github.event.pull_request.head.repo.full_name == github.repository }}
    runs-on: [self-hosted, linux]
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # --explain compares with the commit of the baseline
          persist-credentials: false

      - name: Begin a history for this run alone
        run: echo "PTXWATCH_HOME=$RUNNER_TEMP/ptxwatch" >> "$GITHUB_ENV"

      - name: Build
        run: |
          cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=ptxwatch
          cmake --build build --parallel
        env:
          PTXWATCH_MEM: 8G
          PTXWATCH_AUTO_WHY: "0"

      # Also after a build that failed: a compile that was stopped at its limit is a finding.
      - name: Check
        if: ${{ !cancelled() }}
        run: ptxwatch check costs.jsonl --explain --budget 10m --github --markdown comment.md --sarif costs.sarif

      - name: Summarise
        if: ${{ !cancelled() && hashFiles('comment.md') != '' }}
        run: cat comment.md >> "$GITHUB_STEP_SUMMARY"

      # All workflows comment as the same bot, so this one knows its own comment by a mark.
      - name: Comment
        if: ${{ !cancelled() && hashFiles('comment.md') != '' }}
        run: |
          mark='<!-- ptxwatch compile costs -->'
          { echo "$mark"; cat comment.md; } > marked.md
          own=$(gh api --paginate "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" \
            --jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$mark\"))) | .id" | tail -n 1)
          if [ -n "$own" ]; then
            gh api --silent --method PATCH "repos/$GITHUB_REPOSITORY/issues/comments/$own" --field body=@marked.md
          else
            gh api --silent "repos/$GITHUB_REPOSITORY/issues/$NUMBER/comments" --field body=@marked.md
          fi
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}

      # Leave this step out where code scanning is off.
      - name: Upload to code scanning
        if: ${{ !cancelled() && hashFiles('costs.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: costs.sarif
          category: ptxwatch

      - name: Stop the daemon
        if: always()
        run: ptxwatch stop
