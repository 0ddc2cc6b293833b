# Looks for undefined behaviour in the machines of tests/same, under both of Rust's aliasing models.
name: Miri

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  miri:
    name: ${{ matrix.model }}
    runs-on: ubuntu-latest
    timeout-minutes: 180
    strategy:
      fail-fast: false
      matrix:
        include:
          - model: Stacked Borrows
            flags: ""
          - model: Tree Borrows
            flags: -Zmiri-tree-borrows
    steps:
      - uses: actions/checkout@v6
      - run: .ci/miri
        env:
          MIRIFLAGS: ${{ matrix.flags }}
