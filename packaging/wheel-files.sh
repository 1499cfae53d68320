#!/bin/sh
# Usage: wheel-files.sh FOLDER
# Builds what a wheel holds besides Python, for wheel_hook.py, and prints the wheel's platform tag.
set -eu
# shellcheck source=packaging/common.sh
. "$(dirname -- "$0")/common.sh"
tree=$(absolute "$1")

need_cargo "Install it, or install a wheel that was built elsewhere."
build_shared
install -D -m 755 "$built/ferroceed" "$tree/bin/ferroceed"
# A wheel holds no links, so the file has the name that the command looks for.
install -D -m 755 "$built/libferroceed.so" "$tree/lib/$soname"
"$root/packaging/licenses.sh" "$tree/$docs"

glibc=$(glibc_floor)
if [ -n "${FERROCEED_SYSROOT-}" ]; then
  echo "manylinux_$(echo "$glibc" | tr . _)_$(processor)"
else
  echo "linux_$(processor)"
fi
