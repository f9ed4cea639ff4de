#!/usr/bin/env bash
# Builds and runs teralife with these arguments, after installing what it needs.
set -euo pipefail
. "$(dirname "$0")/needs.sh"
teralife() { cargo run --release --locked --quiet --manifest-path "$root/Cargo.toml" -- "$@"; }

has_display=yes
if [ "$(uname)" = Linux ]; then
  need "${drivers[@]}"
  if [ -n "${DISPLAY:-}${WAYLAND_DISPLAY:-}" ]; then need "${window_libraries[@]}"; else has_display=; fi
fi
cargo build --release --locked --manifest-path "$root/Cargo.toml"

case ${1:-} in
  run | verify | record | identify | objects | census | bench | patterns | adapters | kernel | completions | help | -h | --help | -V | --version) has_display=yes ;;
esac
if [ -n "$has_display" ]; then
  teralife "$@"
else
  gif=teralife.gif number=1
  while [ -e "$gif" ]; do gif=teralife-$((number += 1)).gif; done
  echo "There is no display, so this runs with no window and records $gif instead." >&2
  [ $# -gt 0 ] || set -- --size 320x180 --zoom 2 --trails
  arguments=() pixels=(--window 640x360)
  while [ $# -gt 0 ]; do
    case $1 in
      # These mean something only to a window.
      --paused | --fullscreen | --no-vsync | --no-trails | --json | --speed=* | --frames=* | --history=*) ;;
      --speed | --frames | --history) shift ;;
      --goto | --goto=*) arguments+=("${1/--goto/--from}") ;;
      --step | --step=*) arguments+=("${1/--step/--every}") ;;
      --window*) pixels=() arguments+=("$1") ;;
      *) arguments+=("$1") ;;
    esac
    shift || true
  done
  teralife record "${arguments[@]}" "${pixels[@]}" --gens 90 -o "$gif"
fi
