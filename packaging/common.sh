# shellcheck shell=sh disable=SC2034 # The scripts that include this use its variables.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
cargo=${CARGO:-cargo}
version=$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' "$root/Cargo.toml")
soname=libferroceed.so.${version%%.*}
library=libferroceed.so.$version

docs=share/doc/ferroceed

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

# The sources that are installed in $docs.
documents() (cd "$root" && printf '%s\n' LICENSE README.md docs/*.* examples/*.[ch])
