#!/bin/sh
# Usage: fetch-libceed.sh DESTINATION
# Copies libCEED's C sources out of the libceed-sys crate, which cargo fetches but does not build.
set -eu

destination=$1
version=0.12.0
scratch=$destination.fetch

rm -rf "$scratch" "$destination"
mkdir -p "$scratch/src"
: >"$scratch/src/lib.rs"
cat >"$scratch/Cargo.toml" <<MANIFEST
[package]
name = "fetch-libceed"
version = "0.0.0"
edition = "2021"

[dependencies]
libceed-sys = "=$version"

[workspace]
MANIFEST

cargo=${CARGO:-cargo}
platform=$("$cargo" -vV | sed -n 's/^host: //p')
"$cargo" metadata --quiet --format-version 1 --filter-platform "$platform" \
  --manifest-path "$scratch/Cargo.toml" >"$scratch/metadata.json"
crate=$(sed -n "s|.*\"manifest_path\":\"\([^\"]*/libceed-sys[^\"/]*\)/Cargo.toml\".*|\1|p" \
  "$scratch/metadata.json")
if [ ! -d "$crate/c-src" ]; then
  echo "cargo did not supply libceed-sys $version; set CEED_SRC or CEED_DIR" >&2
  exit 1
fi

cp -R "$crate/c-src" "$scratch/c-src"
mv "$scratch/c-src" "$destination"
rm -rf "$scratch"
