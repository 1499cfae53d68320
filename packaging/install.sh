#!/bin/sh
# Usage: install.sh PREFIX [DESTDIR]
# Builds ferroceed and lays it out under PREFIX, for make, CMake and dist.sh alike. No file that it
# writes names PREFIX, so the tree can be moved.
set -eu
# shellcheck source=packaging/common.sh
. "$(dirname -- "$0")/common.sh"
prefix=$(staged_prefix "$@")
umask 022

need_cargo "Under sudo, see docs/install.md."
# Before the build, which takes minutes.
{ mkdir -p "$prefix/lib" && [ -w "$prefix/lib" ]; } ||
  die "cannot write to $prefix/lib: name a folder of your own, as in make install PREFIX=\$HOME/.local"

build_shared
build_static

# Usage: put MODE SOURCE DESTINATION
# A file that is unchanged keeps its time, so that nothing is linked again.
put() { install -C -D -m "$1" -- "$2" "$prefix/$3"; }

put 755 "$built/ferroceed" bin/ferroceed
put 755 "$built/libferroceed.so" "lib/$library"
ln -sf "$library" "$prefix/lib/$soname"
ln -sf "$soname" "$prefix/lib/libferroceed.so"
put 644 "$built/libferroceed.a" lib/libferroceed.a
put 644 "$root/include/ferroceed.h" include/ferroceed.h

filled=$(mktemp)
trap 'rm -f "$filled"' EXIT
cd "$root/packaging"
for file in *.pc *.tcl cmake/*.cmake; do
  sed "s/@VERSION@/$version/" "$file" >"$filled"
  case $file in
    *.pc) put 644 "$filled" "lib/pkgconfig/$file" ;;
    *.tcl) put 644 "$filled" "$modulefile" ;;
    *) put 644 "$filled" "lib/cmake/ferroceed/${file#cmake/}" ;;
  esac
done

documents | while read -r file; do put 644 "$root/$file" "$docs/$file"; done
