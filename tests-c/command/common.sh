# shellcheck shell=sh
# What the command's tests share. Each takes the command's file as its first argument.
. tests-c/support/report.sh

ferroceed=$(realpath "$1")
library=$(dirname "$ferroceed")/libferroceed.so
scratch=$(realpath "$(mktemp -d)")
trap 'rm -rf "$scratch"' EXIT
unset LD_PRELOAD CEED_DIR FERROCEED_SHARED_CACHE FERROCEED_REPORT FERROCEED_VERIFY FERROCEED_OPERATORS
export FERROCEED_CACHE_DIR="$scratch/cache" XDG_DATA_HOME="$scratch/data"

# Usage: check NAME STATUS PATTERN COMMAND...
# The pattern is for all that the command prints.
check() {
  name=$1 status=$2 pattern=$3
  shift 3
  output=$("$@" 2>&1)
  report_match "$name" "$? $output" "$status $pattern"
}

# Usage: holds NAME FILE EXPRESSION EXPECTED
# The expression is Python's, and its variables are the keys of the JSON in the file.
holds() {
  report "$1" "$(python3 -c 'import json, sys; print(eval(sys.argv[1], json.load(sys.stdin)))' "$3" <"$2" 2>&1)" "$4"
}

# Usage: install_in PREFIX FOLDER NAME
install_in() {
  mkdir -p "$1/bin" "$1/$2" && cp "$ferroceed" "$1/bin" && cp "$library" "$1/$2/$3"
}
