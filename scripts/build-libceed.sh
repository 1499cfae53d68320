#!/bin/sh
# Usage: build-libceed.sh SOURCES DESTINATION f64|f32 [MAKE VARIABLE...]
# Builds libCEED in a copy of its sources, where it must stay: it finds its JIT headers by path.
set -eu

sources=$1 destination=$2 precision=$3
shift 3

if [ ! -f "$sources/include/ceed/ceed-$precision.h" ]; then
  echo "$sources holds no libCEED with precision $precision" >&2
  exit 1
fi

echo "Building libCEED in $destination"
rm -rf "$destination"
mkdir -p "$destination"
cp -R "$sources/." "$destination"
chmod -R u+w "$destination"
sed -i "s/\"ceed-f[0-9]*\.h\"/\"ceed-$precision.h\"/" "$destination/include/ceed/types.h"

# Keep the caller's job slots but not its variables: a CFLAGS would replace libCEED's -fPIC.
flags=${MAKEFLAGS:-}
export MAKEFLAGS="${flags%% -- *}"
unset CFLAGS CXXFLAGS CPPFLAGS

if ! make -C "$destination" lib OPT=-O2 FC= "$@" >"$destination/build.log" 2>&1; then
  tail -n 40 "$destination/build.log" >&2
  exit 1
fi
