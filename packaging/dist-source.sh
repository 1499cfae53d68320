#!/bin/sh
# Usage: dist-source.sh FOLDER
# Writes into FOLDER an archive of the sources and every crate, which builds with no network, and a Spack
# repository for it.
set -eu
# shellcheck source=packaging/common.sh
. "$(dirname -- "$0")/common.sh"
folder=$(absolute "${1:?no folder was named}")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
name=ferroceed-$version
tree=$scratch/$name
need_cargo
cd "$root"
git ls-files --error-unmatch Cargo.toml >/dev/null 2>&1 || die "a source archive is made from a git checkout"
git ls-files -z | tar --null -T - -cf "$scratch/tracked.tar"
mkdir "$tree"
tar -xf "$scratch/tracked.tar" -C "$tree"

# `make demo` and `make test` take libCEED from this crate, and cargo will look nowhere but in vendor.
"$cargo" new --quiet --lib --vcs none "$scratch/libceed"
libceed=$(sed -n 's/^version=//p' scripts/fetch-libceed.sh)
"$cargo" add --quiet --manifest-path "$scratch/libceed/Cargo.toml" "libceed-sys@=$libceed"
cd "$tree"
# --quiet would hide the settings that it prints.
"$cargo" vendor --respect-source-config --sync "$scratch/libceed/Cargo.toml" >"$scratch/settings" 2>"$scratch/log" ||
  die "$(cat "$scratch/log")"
cmp -s Cargo.lock "$root/Cargo.lock" || die "Cargo.lock is out of date: run cargo build"
cat "$scratch/settings" >>.cargo/config.toml
pack "$scratch" "$name" "$folder/$name.tar.gz"

repository=$folder/spack_repo/ferroceed
package=$repository/packages/ferroceed
install -D -m 644 "$root/packaging/spack-repo/repo.yaml" "$repository/repo.yaml"
install -D -m 644 "$folder/$name.tar.gz" "$package/$name.tar.gz"
sum=$(sha256sum <"$package/$name.tar.gz")
rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
sed "s/@VERSION@/$version/; s/@SHA256@/${sum%% *}/; s/@RUST@/$rust/" "$root/packaging/spack-repo/package.py" \
  >"$package/package.py"
printf 'Wrote %s\n' "$repository"
