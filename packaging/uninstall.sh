#!/bin/sh
# Usage: uninstall.sh PREFIX [DESTDIR]
# Removes what install.sh or the archive put there. Other files stay, even among the examples.
set -eu
# shellcheck source=packaging/common.sh
. "$(dirname -- "$0")/common.sh"
prefix=$(staged_prefix "$@")

[ -e "$prefix/lib/$library" ] || die "ferroceed $version is not installed in $prefix"
cd "$prefix"
documents | while read -r file; do rm -f "$docs/$file"; done
rm -rf lib/cmake/ferroceed "$docs/CRATES" "$docs/licenses" "$modulefile"
for folder in "$docs" "${modulefile%/*}"; do
  [ ! -d "$folder" ] || find "$folder" -type d -empty -delete
done
rm -f bin/ferroceed include/ferroceed.h lib/pkgconfig/ferroceed.pc lib/pkgconfig/ferroceed-static.pc \
  lib/libferroceed.a lib/libferroceed.so "lib/$soname" "lib/$library"
