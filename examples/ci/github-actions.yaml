# Copy to .github/workflows/ in a repo that has a tolerate.yaml, and tolerate among its devDependencies.
name: Tolerations

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  tolerations:
    # This image has helm and kustomize.
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
          cache: npm
      - id: install
        run: npm ci

      # Entries are keyed by content, so an old cache is never wrong.
      - uses: actions/cache@v4
        with:
          path: ~/.cache/tolerate
          key: tolerate-${{ github.sha }}
          restore-keys: tolerate-

      - name: Check that the committed files are up to date
        run: npx --no -- tolerate generate --check

      - name: Verify every pod
        run: npx --no -- tolerate verify --strict --format markdown >>"$GITHUB_STEP_SUMMARY"

      # The manifests hold any Secret that a source or a chart has, and so does the artifact.
      - name: Render the final manifests
        run: npx --no -- tolerate render -o "$RUNNER_TEMP/tolerations"

      - uses: actions/upload-artifact@v4
        with:
          name: tolerations
          path: ${{ runner.temp }}/tolerations
          if-no-files-found: error
