name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    # .ci/run installs Debian 12's packages, as root. Its checks of killed processes need an init that reaps them.
    container:
      image: rust:1.95-bookworm
      options: --init
    steps:
      - name: Install what .ci/run expects
        run: |
          apt-get update -qq
          apt-get install -qq -y --no-install-recommends python3-pip python3-venv
          rustup component add clippy rustfmt
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run
