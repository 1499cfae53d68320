#!/bin/sh
# Usage: uninstall.sh PREFIX
# Removes what install.sh put there, but for the folders that other packages share.
set -eu
# shellcheck source=packaging/common.sh
. "$(dirname -- "$0")/common.sh"
prefix=$(folder_argument "$@")

if [ ! -e "$prefix/lib/$library" ]; then
  echo "ferroceed $version is not installed in $prefix" >&2
  exit 1
fi
cd "$prefix"
rm -rf lib/cmake/ferroceed share/doc/ferroceed
rm -f bin/ferroceed include/ferroceed.h lib/pkgconfig/ferroceed.pc lib/pkgconfig/ferroceed-static.pc \
  lib/libferroceed.a lib/libferroceed.so "lib/$soname" "lib/$library"
