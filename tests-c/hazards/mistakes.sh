#!/bin/sh
# Usage: mistakes.sh LIBRARY ONE_APPLY STAND_IN_CUDA STUB
# What users are told of mistakes in their environment.
set -u
. tests-c/support/report.sh

library=$1 one_apply=$(realpath "$2") cuda=$3 stub=$4
scratch=$(mktemp -d /tmp/ferroceed-XXXXXX)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/here" "$scratch/stubs" && cd "$scratch/here" || exit 2
export XDG_CACHE_HOME="$PWD"

said() { env LD_PRELOAD="$library" "$@" "$one_apply" /cpu/self/ferroceed 2>&1 | tr '\n' '|'; }

for pair in CACHEDIR:CACHE_DIR CACHE:CACHE_DIR LOG_LEVEL:LOG DISABLED:DISABLE SELFCHECK:SELF_CHECK operator:OPERATORS; do
  report "FERROCEED_${pair%:*} is named" "$(said "FERROCEED_${pair%:*}=1")" \
    "ferroceed: warning: FERROCEED_${pair%:*} is not a setting, and is ignored: the nearest is FERROCEED_${pair#*:}|right|"
done
report "scripts' and modules' variables are not" \
  "$(said FERROCEED_LIB=x FERROCEED_ARCHIVE=x FERROCEED_ROOT=x FERROCEED_DIR=x FERROCEED_INTERNAL_X=x ferroceed_build=x)" "right|"
report_match "a setting in lower case is named" "$(said ferroceed_log=info)" "*ferroceed_log is not a setting*is FERROCEED_LOG|right|"
report "a program without libCEED is told nothing" "$(LD_PRELOAD=$library FERROCEED_CACHEDIR=x sh -c 'echo one' 2>&1)" one

# shellcheck disable=SC2016 # It is meant to stay unexpanded.
for folder in disabled Disable '$SCRATCH/x' "$PWD"'/$USER/x'; do
  report_match "FERROCEED_CACHE_DIR=${folder#"$PWD"} makes no folder" "$(said FERROCEED_CACHE_DIR="$folder")$(ls)" \
    'ferroceed: warning: FERROCEED_CACHE_DIR=*no kernels are cached*|right|'
done
report "off in quotes makes none either" "$(said FERROCEED_CACHE_DIR='"off"')$(ls)" "right|"
for folder in ' ' ' ferroceed' '"ferroceed"' "'ferroceed/'" "$(printf 'ferroceed\r')"; do
  report "blanks and quotes are no part of a folder's name" "$(said FERROCEED_CACHE_DIR="$folder")$(ls)" "right|ferroceed"
  rm -rf ./*
done
said FERROCEED_CACHE_DIR=site >/dev/null
report "nor of a shared one's" "$(said FERROCEED_CACHE_DIR=own FERROCEED_SHARED_CACHE=': "site"')$(find . -name '*.kernel' | wc -l)" "right|1"
mkdir -m 700 disabled
report "unless it is there" "$(said FERROCEED_CACHE_DIR=disabled)$(find disabled -type f | wc -l)" "right|1"
ln -s gone link
for setting in FERROCEED_CACHE_DIR=link/ FERROCEED_CACHE_DIR=link/below "XDG_CACHE_HOME=$PWD/link"; do
  report_match "a dangling link in ${setting%"$PWD"/link}" "$(said FERROCEED_CACHE_DIR= "$setting")" \
    'ferroceed: warning: the link "*/link" leads nowhere*|right|'
done

for compiler in no-such-compiler false echo; do
  report_match "CXX=$compiler is blamed" "$(said CXX=$compiler)" "*C++ compiler*\`$compiler\` (from CXX)*"
done
report_match "a missing temporary folder is named" "$(said TMPDIR="$scratch/absent")" '*temporary folder "*/absent"*'
# The mount is seen by this one command only.
mkdir "$scratch/noexec"
# shellcheck disable=SC2016 # The inner shell expands them.
set -- TMPDIR="$scratch/noexec" unshare -rm sh -c 'mount -t tmpfs -o noexec none "$TMPDIR" && exec "$@"' sh
if env "$@" true 2>/dev/null; then
  report_match "a noexec temporary folder is named" "$(said "$@")" '*/noexec", which is mounted noexec: set TMPDIR*'
else
  echo "SKIP: a noexec temporary folder is named: this user cannot mount one"
fi

on_cuda() {
  LD_PRELOAD=$library:$cuda/libnvrtc.so.0 LD_LIBRARY_PATH=$scratch/stubs:$cuda${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} \
    FERROCEED_CACHE_DIR=off CEED_ERROR_HANDLER=exit "$one_apply" /gpu/cuda/shared 2>&1
}
cp "$stub" "$scratch/stubs/libcuda.so"
report "the toolkit's stub is passed over" "$(on_cuda)" right
cp "$stub" "$scratch/stubs/libcuda.so.1"
report_match "a stub under the driver's name is named" "$(on_cuda)" "*stubs/libcuda.so.1*is the toolkit's stub*"
