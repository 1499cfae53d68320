#!/bin/sh
# Usage: archive-libceed.sh LIBCEED FOLDER
# Gathers the objects of a libCEED that is already built, so that tests can link it in other ways.
# Writes FOLDER/libceed.a, and FOLDER/libraries with the linker's options for what it depends on.
set -eu

host=$1 folder=$2
mkdir -p "$folder"
rm -f "$folder/libceed.a"

objects() {
  find "$host/build/interface" "$host/build/gallery" "$host/build/backends" \
    -name '*.o' ! -name '*-root-install.o' "$@" -exec "${AR:-ar}" qc "$folder/libceed.a" {} +
}

# The linker takes the first definition that it finds, so the stubs go last.
objects ! -name '*-weak.o'
objects -name '*-weak.o'
"${AR:-ar}" s "$folder/libceed.a"

ldd "$host/lib/libceed.so" | awk '$2 == "=>" && $3 ~ /^\// && $1 !~ /^libc\.so/ {
  folder = $3
  sub(/\/[^\/]*$/, "", folder)
  print $3, "-Wl,-rpath," folder
}' >"$folder/libraries"
