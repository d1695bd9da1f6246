name: Build a plan

on: workflow_dispatch

permissions:
  contents: write
  pull-requests: write

env:
  PLAN: docs/plans/shop.md

jobs:
  section:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        # Sections that do not block each other in the plan's tasks.json.
        pr: [1, 2]
    concurrency: klique-pr-${{ matrix.pr }}
    env:
      PR: ${{ matrix.pr }}
    steps:
      - uses: actions/checkout@v4
        with:
          # klique knows finished tasks by the commits on the remote's branches.
          fetch-depth: 0
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - id: install
        # The first is what "npm pack" makes in a clone of klique.
        run: npm install --global ./tools/klique-0.1.0.tgz @anthropic-ai/claude-code@2.1.358
      - name: Say who commits
        run: |
          git config --global user.name 'github-actions[bot]'
          git config --global user.email '41898282+github-actions[bot]@users.noreply.github.com'
      - name: Build the section and open its pull request
        run: |
          klique run "$PLAN" --headless --yes --pr "$PR" \
            -p 'claude --permission-mode acceptEdits --allowedTools=Bash'
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          # A pull request from this token starts no CI until someone approves the runs, and the token cannot push
          # to .github/workflows/. For either, use an App's or a personal token here and in the checkout.
          GH_TOKEN: ${{ github.token }}
      - name: Write the summary
        if: always()
        run: klique summary "$PLAN" --html "$RUNNER_TEMP/summary.html"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: summary-${{ matrix.pr }}
          path: ${{ runner.temp }}/summary.html
