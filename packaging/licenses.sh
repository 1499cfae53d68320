#!/bin/sh
# Usage: licenses.sh FOLDER
# Lists the crates in the binaries in FOLDER/CRATES, and copies their licences, which ask to travel with them.
set -eu
# shellcheck source=packaging/common.sh
. "$(dirname -- "$0")/common.sh"
folder=$(absolute "$1")

crates=$(run_cargo tree --locked --target "$(platform)" --edges normal,no-proc-macro --prefix none --no-dedupe \
  --format '{p}: {l}, {r}')
mkdir -p "$folder"
printf '%s\n' "$crates" | grep -v '^ferroceed ' | sort -u >"$folder/CRATES"

manifests=$(run_cargo metadata --locked --format-version 1 --filter-platform "$(platform)" |
  grep -o '"manifest_path":"[^"]*"' | cut -d '"' -f 4)
while read -r crate release _; do
  release=${release#v}
  manifest=$(printf '%s\n' "$manifests" | grep -F -m 1 -e "/$crate-${release%:}/Cargo.toml" -e "/$crate/Cargo.toml") ||
    die "cargo does not say where $crate lies"
  for text in "${manifest%/*}"/LICEN[CS]E* "${manifest%/*}"/COPYING* "${manifest%/*}"/NOTICE*; do
    [ ! -f "$text" ] || install -D -m 644 "$text" "$folder/licenses/$crate/${text##*/}"
  done
  [ -d "$folder/licenses/$crate" ] || die "${manifest%/*} has no licence text to pass on"
done <"$folder/CRATES"
