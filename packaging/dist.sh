#!/bin/sh
# Usage: dist.sh FOLDER
# Writes a relocatable archive into FOLDER, for the glibc in GLIBC. It is named for the processor and the
# oldest glibc that it runs on.
set -eu
# shellcheck source=packaging/common.sh
. "$(dirname -- "$0")/common.sh"
folder=$(absolute "${1:?no folder was named}")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
tree=$scratch/tree
need_cargo
choose_glibc
"$root/packaging/install.sh" "$tree"
"$root/packaging/licenses.sh" "$tree/$docs"

glibc=$(glibc_floor)
name=ferroceed-$version-$(processor)-linux-glibc$glibc
mv "$tree" "$scratch/$name"
pack "$scratch" "$name" "$folder/$name.tar.gz"
