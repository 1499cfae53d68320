#!/bin/sh
# Usage: wheel.sh FOLDER
# Writes a Python wheel into FOLDER, for the glibc in GLIBC.
set -eu
# shellcheck source=packaging/common.sh
. "$(dirname -- "$0")/common.sh"
folder=$(absolute "${1:?no folder was named}")

need_cargo
choose_glibc
"${PYTHON:-python3}" -m pip wheel --no-deps --no-cache-dir --wheel-dir "$folder" "$root"
