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
version=$(sed -n '/^version = /{s/.*"\(.*\)"/\1/p;q;}' Cargo.toml)
# A command that misses its installed library must fail, and not unpack its own copy.
export XDG_DATA_HOME=/dev/null
unset FERROCEED_SHARED_CACHE CEED_DIR PREFIX DESTDIR LD_LIBRARY_PATH PKG_CONFIG_PATH FERROCEED_DISABLE

fail() {
  echo "FAIL: $*" >&2
  exit 1
}

# Usage: in_turn COMMAND...
# Two steps run at once, and apt does not wait for its lock.
mkdir -p "$work"
in_turn() (flock 9 && "$@") 9>"$work/apt.lock"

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

# Usage: share_dependencies CARGO_TARGET_DIR
# For a build from a clone under $scratch. ferroceed itself is built anew, since the clone's files are newer, and
# without optimisation, to save time.
unoptimised='profile.release.package.ferroceed.opt-level = 0'
share_dependencies() {
  mkdir -p "$1" "$scratch/.cargo"
  cp -a "$target/install" "$1"
  echo "$unoptimised" >"$scratch/.cargo/config.toml"
}

# Makes $repository, of the files as they are now, committed or not.
snapshot() {
  repository=$scratch/ferroceed-$$.git
  git init -q --bare -b main "$repository"
  git --git-dir="$repository" --work-tree=. add -A
  git --git-dir="$repository" --work-tree=. -c user.name=CI -c user.email=ci@localhost commit -q -m Snapshot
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
  hash cmake pkg-config 2>/dev/null || in_turn install_packages cmake pkgconf
  lay_out_libceeds
  cp -R tests-c/package "$scratch/user"
  reuse_release_build
}
