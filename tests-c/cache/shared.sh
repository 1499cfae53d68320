#!/bin/sh
# Usage: shared.sh COMMAND PROGRAM
# A cache that one user fills and others read. PROGRAM applies one kernel and checks the result.
set -u
. tests-c/command/common.sh

program=$(realpath "$2") site=$scratch/site own=$scratch/own
export REAL_CXX="${CXX:-c++}" COMPILES="$scratch/compiles" CXX="$PWD/tests-c/cache/counting-c++.sh"
cd "$scratch" || exit 2
cache() { "$ferroceed" cache "$@"; }
# Usage: reader SETTING COMMAND...
reader() { env FERROCEED_CACHE_DIR="$own" FERROCEED_SHARED_CACHE="$1" "$ferroceed" "$2" "$3" ${4+"$4"}; }
# Usage: once SETTING
# Prints what a new user's process said, if anything, and then how many kernels it compiled.
once() {
  rm -rf "$own" && : >"$COMPILES"
  echo "$(reader "$1" run "$program" /cpu/self/ferroceed 2>&1 >/dev/null || echo failed)$(wc -l <"$COMPILES")"
}

check "an empty cache is not shared" 1 "ferroceed: * has no kernels to share*" cache share "$site"
check "sharing needs a folder" 2 "*cache share needs a folder*" cache share
"$ferroceed" run -- "$program" /cpu/self/ferroceed >/dev/null
entry=$(ls "$FERROCEED_CACHE_DIR")
echo damaged >"$FERROCEED_CACHE_DIR/$(printf '0%.0s' $(seq 64)).kernel"
umask 077
check "sound entries are copied" 0 "$site: copied 1 kernel, *; skipped 1 kernel *" cache share "$site"
report "anyone can read them, whatever the umask" "$(stat -c %a "$site" "$site"/* | xargs)" "755 644"
chmod 750 "$site"
check "sharing again" 0 '*"copied_entries": 1,*"skipped_entries": 1*' cache share --json "$site"
report "leaves a group's folder to that group" "$(stat -c %a "$site")" 750
mkdir -m 700 private && mkdir -m 775 open
check "a folder that nobody could read is refused" 1 "*nobody else can read it*" cache share private
check "so is one that nobody would trust" 1 "*closed to other writers*" cache share open
check "and a file" 1 "ferroceed: cannot share in *Not a directory*" cache share compiles
chmod 755 "$site"

touch -d '3 days ago' "$site/$entry"
before=$(stat -c '%n %y' "$site" "$site"/*)
report "a reader compiles nothing, and copies nothing" "$(once "$site") $(ls "$own" 2>/dev/null)" "0 "
report "nor writes to the shared folder" "$(stat -c '%n %y' "$site" "$site"/*)" "$before"
report "only by explicit setting" "$(once '') $(once off)" "1 1"
report "an empty item is not the current folder" "$(cd "$site" && once :)" 1
mkdir -m 755 empty
# shellcheck disable=SC2088 # The library is to expand it.
report "several folders, relative or in the home" "$(once empty::site/) $(HOME=$scratch once '~/site')" "0 0"
report "what it lacks goes to the reader's own" "$(once empty) $(ls "$own") $(ls empty)" "1 $entry "
report_match "a missing folder gets a warning" "$(once "absent:$site")" '*absent" is not used: No such file*0'
check "the command shows it" 0 "$own: 0 kernels*$site: 1 kernel, * KiB, shared" reader "$site" cache show
check "and lists it" 0 "*$site: 1 kernel*added*ferroceed_*emulator*3 days ago" reader "$site" cache list
check "and a missing one" 1 '*absent" is not used*' reader absent cache list
check "clearing" 0 "$own: removed 0 kernels*" reader "$site" cache clear
report "leaves it alone" "$(ls "$site")" "$entry"
check "the doctor tests the compiler all the same" 1 "*FAILED*" \
  env CXX="$CXX --no-such-option" FERROCEED_SHARED_CACHE="$site" "$ferroceed" doctor "$program"

chmod g+w "$site"
report_match "a folder that a group can write is not read" "$(once "$site")" "*other than its owner can write*1"
check "the doctor says so" 0 "*Warning: the shared cache *can write*cache share*" reader "$site" doctor "$program"
chmod g-w "$site" && chmod g+w "$site/$entry"
report_match "nor is such an entry" "$(once "$site")" "*has kernels that you cannot read, or that others can write1"
check "the command says so" 0 "*warning: the shared cache * has kernels that*" reader "$site" cache show
chmod g-w "$site/$entry"

if chown -R 12345 "$site" 2>/dev/null; then
  report "the folder's owner is trusted" "$(once "$site")" 0
  chown 12346 "$site/$entry"
  report_match "nobody else is" "$(once "$site")" "*has kernels that*1"
  chown 12345 "$site/$entry"
  # Without these powers, root is bound by another user's modes like anyone.
  as_user() { setpriv --bounding-set=-dac_override,-dac_read_search,-fowner "$@"; }
  reader() { as_user env FERROCEED_CACHE_DIR="$own" FERROCEED_SHARED_CACHE="$1" "$ferroceed" "$2" "$3" "$4"; }
  report "the modes let another user read" "$(once "$site")" 0
  chmod 600 "$site/$entry"
  report_match "those of a plain copy do not" "$(once "$site")" "*has kernels that you cannot read*1"
else
  echo "SKIP: shared: only root can make another user's files"
fi

truncate -s 5000 "$site/$entry" && chmod 644 "$site/$entry"
report "a damaged entry is compiled again" "$(once "$site")" 1
