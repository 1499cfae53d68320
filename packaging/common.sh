# shellcheck shell=sh disable=SC2034 # The scripts that include this use its variables.

root=$(CDPATH='' cd -- "$(dirname -- "$0")/.." && pwd)
cargo=${CARGO:-cargo}
version=$(sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' "$root/Cargo.toml")
soname=libferroceed.so.${version%%.*}
library=libferroceed.so.$version

# Usage: folder_argument "$@"
# Prints the script's one argument as an absolute path.
folder_argument() {
  if [ $# -ne 1 ] || [ -z "$1" ]; then
    echo "usage: $0 FOLDER" >&2
    return 2
  fi
  # Some shells hand PREFIX=~/x to make as it is.
  case $1 in
    /*) printf '%s\n' "$1" ;;
    \~ | \~/*) printf '%s\n' "$HOME${1#\~}" ;;
    *) printf '%s\n' "$PWD/$1" ;;
  esac
}
