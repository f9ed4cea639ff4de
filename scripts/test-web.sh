#!/usr/bin/env bash
# Builds the web page and tests it in headless Chromium, after installing what that needs. It needs Node.js 26 or later.
# With `bench`, it times the page instead. Other arguments go to `node --test`.
set -euo pipefail
. "$(dirname "$0")/needs.sh"
[ "$(uname)" != Linux ] || need "${drivers[@]}" ffmpeg
[ -n "${CHROMIUM:-}" ] || need chromium
if ! node -e 'process.exit(parseInt(process.versions.node) < 26 ? 1 : 0)' 2>/dev/null; then
  echo "The page's tests need Node.js 26 or later; see https://nodejs.org" >&2
  exit 1
fi
cd "$root"
scripts/web.sh build
cd tests/web
npm ci --silent
npx --no-install tsc
(cd "$root" && tests/web/node_modules/.bin/eslint -c tests/web/eslint.config.js web/{device,recovery}.js tests/web/{eslint.config,resilience.test}.js)
export CARGO_TARGET_DIR=$root/target
if [ "${1:-}" = bench ]; then
  cargo build --locked --release
  TERALIFE=$root/target/release/teralife exec node bench.js "${@:2}"
fi
cargo build --locked
TERALIFE=$root/target/debug/teralife exec node --test --test-reporter=spec --test-concurrency=1 "$@" ./*.test.js
