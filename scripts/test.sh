#!/usr/bin/env bash
# Runs the tests, after installing what they need. Arguments go to `cargo test`.
set -euo pipefail
. "$(dirname "$0")/needs.sh"
[ "$(uname)" != Linux ] || need "${drivers[@]}" "${window_libraries[@]}" libegl1 libgl1-mesa-dri xvfb xdotool golly ffmpeg
# Without this, the Wayland library that Mesa loads prints an error for each device.
export XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/nonexistent}
cd "$root"
cargo test --locked "$@"
