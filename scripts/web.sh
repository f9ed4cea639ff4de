#!/usr/bin/env bash
# Builds the web page into target/web, after installing what that needs, and serves it on the loopback address.
#   scripts/web.sh [PORT]    builds and serves, by default on port 8080
#   scripts/web.sh build     only builds
#   scripts/web.sh check     runs clippy on the page's Rust
set -euo pipefail
. "$(dirname "$0")/needs.sh"
cd "$root"
job=${1:-8080} target=wasm32-unknown-unknown tools=$root/target/tools
if [[ $# -gt 1 || ! $job =~ ^(build|check|[0-9]+)$ ]]; then
  echo "usage: scripts/web.sh [PORT | build | check]" >&2
  exit 2
fi
[ "$(uname)" != Linux ] || need build-essential
export CARGO_TARGET_DIR=$root/target

has_target() { [ -d "$(rustc --print target-libdir --target $target)" ]; }
if ! has_target && ! rustup target add $target; then
  echo "The page needs Rust's $target target. Install it as you installed Rust, or see https://rustup.rs" >&2
  exit 1
fi
[ "$job" != check ] || exec cargo clippy --locked --target $target -- -D warnings

# The tool must have the very version of the library.
version=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')
PATH=$tools/bin:$PATH
if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $version" ]; then
  env -u CARGO_TARGET_DIR cargo install --locked --debug --root "$tools" --version "$version" --bin wasm-bindgen wasm-bindgen-cli
  hash -r
fi

cargo build --locked --profile page --target $target
mkdir -p target/web
find target/web -mindepth 1 -delete
wasm-bindgen --target web --no-typescript --remove-name-section --out-dir target/web target/$target/page/teralife.wasm
cp web/*.js target/web
sed "s/MODULE_BYTES/$(($(wc -c <target/web/teralife_bg.wasm)))/" web/index.html >target/web/index.html
echo "target/web has the page: $(($(gzip -c target/web/* | wc -c) / 1024)) KiB gzipped" >&2
[ "$job" != build ] || exit 0

need python3
echo "Open http://127.0.0.1:$job/" >&2
exec python3 -u -m http.server --bind 127.0.0.1 --directory target/web "$job"
