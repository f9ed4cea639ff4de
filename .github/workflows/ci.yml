name: CI
on: [push, pull_request]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.100 --profile minimal --component clippy,rustfmt && rustup default 1.100
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: .ci/run
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.100 --profile minimal && rustup default 1.100
      - run: ${{ runner.os == 'macOS' && 'brew' || 'choco' }} install ffmpeg
      # The adapter is Metal or WARP. The comparisons with Golly need its Debian package.
      - run: cargo test --locked -- --skip golly
