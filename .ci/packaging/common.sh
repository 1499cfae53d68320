# shellcheck shell=bash
# shellcheck disable=SC2034 # The jobs use these variables.
# What the jobs of .ci/package share. Each has a scratch folder of its own, outside the checkout.
set -euo pipefail
. .ci/tools.sh

checkout=$PWD
work=$checkout/build/package
target=${CARGO_TARGET_DIR:-$checkout/target}
libceed=${CEED_DIR:-$checkout/build/libceed-f64-cpu}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export FERROCEED_CACHE_DIR=$checkout/build/cache
unset CEED_DIR PREFIX DESTDIR LD_LIBRARY_PATH PKG_CONFIG_PATH FERROCEED_DISABLE

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

# Usage: quietly COMMAND...
quietly() { "$@" >"$scratch/output" 2>&1 || fail "$* said: $(cat "$scratch/output")"; }

# Usage: said TEXT
said() { tr -s ' \n' ' ' <"$scratch/output" | grep -F -- "$1" >/dev/null || fail "no '$1' in: $(cat "$scratch/output")"; }

# Usage: refused MESSAGE COMMAND...
refused() {
  if "${@:2}" >"$scratch/output" 2>&1; then fail "${*:2} succeeded"; fi
  said "$1"
  echo "PASS: refused: $1"
}

# Usage: keeps_folders PREFIX COMMAND...
# The command installs into a prefix that is private, with a bin that a group shares and a lib that is a link.
keeps_folders() {
  mkdir -m 700 "$1"
  mkdir -m 2770 "$1/bin" "$1.lib"
  ln -s "$1.lib" "$1/lib"
  quietly "${@:2}"
  found=$(stat -c %A "$1" "$1/bin" "$1/lib" "$1.lib" | xargs)
  [ "$found" = "drwx------ drwxrws--- lrwxrwxrwx drwxrws---" ] || fail "${*:2} left the folders as $found"
  rm "$1/lib"
  mv "$1.lib" "$1/lib"
}

# The dependencies are the same, and cargo builds again whatever is not.
reuse_release_build() {
  if [ ! -d "$target/install" ]; then
    mkdir -p "$target/install"
    [ ! -d "$target/release" ] || cp -a "$target/release" "$target/install"
  fi
}

# One prefix with libceed.so, and one with libceed.a.
lay_out_libceeds() {
  [ -f "$libceed/lib/libceed.so" ] || make -s -j"$(nproc)" HAS_GPU=0 "$libceed/lib/libceed.so"
  for kind in shared static; do
    mkdir -p "$scratch/$kind/lib/pkgconfig"
    cp -R "$libceed/include" "$scratch/$kind"
    sed "s|^prefix=.*|prefix=$scratch/$kind|" "$libceed/lib/pkgconfig/ceed.pc" >"$scratch/$kind/lib/pkgconfig/ceed.pc"
  done
  cp "$libceed/lib/libceed.so" "$scratch/shared/lib"
  scripts/archive-libceed.sh "$libceed" "$scratch/static/lib"
}

# For the jobs that install ferroceed.
prepare() {
  hash cmake pkg-config 2>/dev/null || install_packages cmake pkgconf
  lay_out_libceeds
  cp -R tests-c/package "$scratch/user"
  reuse_release_build
}
