# shellcheck shell=sh disable=SC2034 # The scripts that include this use its variables.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
cargo=${CARGO:-cargo}
version=$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' "$root/Cargo.toml")
soname=libferroceed.so.${version%%.*}
library=libferroceed.so.$version

docs=share/doc/ferroceed
modulefile=share/modulefiles/ferroceed/$version

die() {
  printf '%s\n' "$*" >&2
  exit 1
}

# Usage: absolute PATH
absolute() {
  # Some shells hand PREFIX=~/x to make as it is.
  case $1 in
    /*) printf '%s\n' "$1" ;;
    \~ | \~/*) printf '%s\n' "$HOME${1#\~}" ;;
    *) printf '%s\n' "$PWD/$1" ;;
  esac
}

# Usage: staged_prefix PREFIX [DESTDIR]
staged_prefix() {
  [ -n "${1-}${2-}" ] || die "PREFIX is empty"
  folder=${2:+$(absolute "$2")}${1:+$(absolute "$1")}
  # Uninstalling would take include/ferroceed.h from the sources.
  [ "$(realpath -m -- "$folder")" != "$(realpath -- "$root")" ] ||
    die "$folder holds ferroceed's sources: choose another PREFIX"
  printf '%s\n' "$folder"
}

# The sources that are installed in $docs. The header is there for the pages that link to it.
documents() (cd "$root" && printf '%s\n' LICENSE ./*.md docs/*.* examples/*.[ch] include/*.h)

# A folder of its own, since target/release holds the library without a soname.
target=$(absolute "${CARGO_TARGET_DIR:-$root/target}")/install
built=$target/${CARGO_BUILD_TARGET:+$CARGO_BUILD_TARGET/}release

# Usage: need_cargo [ADVICE]
# shellcheck disable=SC2120
need_cargo() { command -v "$cargo" >/dev/null || die "$cargo was not found: ferroceed needs Rust to build. ${1-}"; }

# Cargo finds its settings from the current folder, and a source archive's name its crates.
run_cargo() (cd "$root" && "$cargo" "$@")
build() { run_cargo "$@" --release --locked --target-dir "$target"; }
build_shared() (export FERROCEED_SONAME="$soname" && build build)
# The linker plays no part in it, so one build serves every glibc.
build_static() (unset FERROCEED_SYSROOT && build rustc --lib --features static --crate-type staticlib)

platform() { printf '%s\n' "${CARGO_BUILD_TARGET:-$("$cargo" -vV | sed -n 's/^host: //p')}"; }
processor() { platform | sed 's/-.*//; s/powerpc/ppc/'; }

# Makes the builds that follow link with the glibc in GLIBC, which conda-forge supplies.
choose_glibc() {
  case ${GLIBC:=host} in
    host) return ;;
    *[!0-9.]*) die "GLIBC is \"$GLIBC\": expected a version such as 2.28, or host" ;;
  esac
  system=linux-$(processor | sed 's/x86_64/64/')
  packages=${target%/*}/glibc-$GLIBC-$system
  if [ ! -f "$packages/sysroot/lib64/libgcc_s.so" ]; then
    if ! command -v micromamba >/dev/null; then
      echo "warning: micromamba was not found, so this build needs this machine's glibc, not $GLIBC" >&2
      return
    fi
    micromamba create -q -y -p "$packages" -c conda-forge --platform "$system" --no-deps \
      "sysroot_$system=$GLIBC" libgcc >&2 || die "cannot get glibc $GLIBC; GLIBC=host builds for this machine's"
    mv "$packages"/*/sysroot "$packages"
    # The machine's own would ask for its newer glibc.
    cp "$packages/lib/libgcc_s.so.1" "$packages/sysroot/lib64"
    ln -s libgcc_s.so.1 "$packages/sysroot/lib64/libgcc_s.so"
  fi
  export FERROCEED_SYSROOT="$packages/sysroot" GLIBC
}

# The oldest glibc that the binaries run on, by their symbols' versions.
glibc_floor() {
  floor=$(readelf --version-info --wide "$built/ferroceed" "$built/libferroceed.so" |
    sed -n 's/.*Name: GLIBC_\([0-9][0-9.]*\) .*/\1/p' | sort -V | tail -n 1)
  [ -n "$floor" ] || die "readelf finds no glibc version in the binaries"
  [ -z "${FERROCEED_SYSROOT-}" ] || printf '%s\n' "$floor" "${GLIBC:-$floor}" | sort -V -C ||
    die "the binaries need glibc $floor, not $GLIBC: the linker has passed over $FERROCEED_SYSROOT"
  printf '%s\n' "$floor"
}

# Usage: pack PARENT NAME ARCHIVE
# It lists no folders: tar would reset the mode of the user's own bin or lib, or replace a link to one.
pack() {
  (cd "$1" && find "$2" ! -type d -print0) | LC_ALL=C sort -z |
    tar -C "$1" --owner=0 --group=0 --numeric-owner --mode=go=rX -czf "$1/archive" --null -T -
  install -D -m 644 "$1/archive" "$3"
  printf 'Wrote %s\n' "$3"
}
