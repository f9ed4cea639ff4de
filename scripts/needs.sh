# Sourced by the other scripts. `need PACKAGE...` installs the Debian packages whose contents this machine lacks.
# Where there is no apt, it names them instead.

has_library() { PATH=$PATH:/sbin:/usr/sbin ldconfig -p 2>/dev/null | grep -F "$1" >/dev/null; }

has() {
  case $1 in
    build-essential) command -v cc ;;
    libvulkan1) has_library libvulkan.so.1 ;;
    mesa-vulkan-drivers) compgen -G '/usr/share/vulkan/icd.d/*.json' || compgen -G '/etc/vulkan/icd.d/*.json' ;;
    libegl1) has_library libEGL.so.1 ;;
    libgl1-mesa-dri) compgen -G '/usr/lib*/dri/swrast_dri.so' || compgen -G '/usr/lib/*/dri/swrast_dri.so' ;;
    libxkbcommon-x11-0) has_library libxkbcommon-x11.so.0 ;;
    libxcursor1) has_library libXcursor.so.1 ;;
    libxi6) has_library libXi.so.6 ;;
    libx11-xcb1) has_library libX11-xcb.so.1 ;;
    libwayland-client0) has_library libwayland-client.so.0 ;;
    xvfb) command -v Xvfb ;;
    golly) command -v bgolly ;;
    *) command -v "$1" ;;
  esac >/dev/null
}

need() {
  local package missing=() sudo=()
  for package in "$@"; do has "$package" || missing+=("$package"); done
  [ ${#missing[@]} -gt 0 ] || return 0
  if ! command -v apt-get >/dev/null; then
    echo "teralife needs what these Debian packages hold; install your system's own: ${missing[*]}" >&2
    return 1
  fi
  echo "Installing ${missing[*]}" >&2
  [ "$(id -u)" = 0 ] || sudo=(sudo)
  # One unreachable source is no reason to stop: the install says so if it matters.
  "${sudo[@]}" apt-get update -qq >&2 || true
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Golly's programs are in /usr/games on some systems.
PATH=$PATH:$HOME/.cargo/bin:/usr/games
command -v cargo >/dev/null || { echo "teralife needs Rust 1.100 or later; see https://rustup.rs" >&2; exit 1; }

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
drivers=(build-essential libvulkan1 mesa-vulkan-drivers)
window_libraries=(libxkbcommon-x11-0 libxcursor1 libxi6 libx11-xcb1 libwayland-client0)
