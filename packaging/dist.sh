#!/bin/sh
# Usage: dist.sh FOLDER
# Writes a relocatable archive into FOLDER, named for the processor and the oldest glibc that it runs on.
set -eu
# shellcheck source=packaging/common.sh
. "$(dirname -- "$0")/common.sh"
folder=$(absolute "${1:?no folder was named}")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/tree
"$root/packaging/install.sh" "$tree"

platform=${CARGO_BUILD_TARGET:-$("$cargo" -vV | sed -n 's/^host: //p')}
"$cargo" tree --locked --manifest-path "$root/Cargo.toml" --target "$platform" --edges normal,no-proc-macro \
  --prefix none --no-dedupe --format '{p}: {l}, {r}' >"$scratch/crates"
grep -v '^ferroceed ' "$scratch/crates" | sort -u >"$tree/$docs/CRATES"

# Those licences ask that their text travel with the binaries.
"$cargo" metadata --locked --manifest-path "$root/Cargo.toml" --format-version 1 --filter-platform "$platform" |
  grep -o '"manifest_path":"[^"]*"' | cut -d '"' -f 4 >"$scratch/manifests"
while read -r crate release _; do
  release=${release#v}
  manifest=$(grep -F -m 1 -e "/$crate-${release%:}/Cargo.toml" -e "/$crate/Cargo.toml" "$scratch/manifests") ||
    die "cargo does not say where $crate lies"
  for text in "${manifest%/*}"/LICEN[CS]E* "${manifest%/*}"/COPYING* "${manifest%/*}"/NOTICE*; do
    [ ! -f "$text" ] || install -D -m 644 "$text" "$tree/$docs/licenses/$crate/${text##*/}"
  done
  [ -d "$tree/$docs/licenses/$crate" ] || die "${manifest%/*} has no licence text for the archive"
done <"$tree/$docs/CRATES"

glibc=$(readelf --version-info --wide "$tree/bin/ferroceed" "$tree/lib/$library" |
  sed -n 's/.*Name: GLIBC_\([0-9][0-9.]*\) .*/\1/p' | sort -V | tail -n 1)
[ -n "$glibc" ] || die "readelf finds no glibc version in the binaries"

name=ferroceed-$version-${platform%%-*}-linux-glibc$glibc
mv "$tree" "$scratch/$name"
# It lists no folders: tar would reset the mode of the user's own bin or lib, or replace a link to one.
(cd "$scratch" && find "$name" ! -type d) | LC_ALL=C sort |
  tar -C "$scratch" --owner=0 --group=0 --numeric-owner --mode=go=rX -czf "$scratch/archive" -T -
install -D -m 644 "$scratch/archive" "$folder/$name.tar.gz"
printf 'Wrote %s\n' "$folder/$name.tar.gz"
