#!/bin/sh
# Usage: cache.sh COMMAND PROGRAM
# PROGRAM applies bases on the resource that it is given.
set -u
. tests-c/command/common.sh

folder=$FERROCEED_CACHE_DIR
cache() { "$ferroceed" cache "$@"; }

check "an absent cache is empty" 0 "$folder: 0 kernels, 0 KiB of 256.0 MiB" cache
check "and can be cleared" 0 "$folder: removed 0 kernels, 0 KiB" cache clear
check "and listed" 0 "$folder: 0 kernels, 0 KiB" cache list
check "none of that makes it" 1 "" test -e "$folder"

"$ferroceed" run -- "$2" /cpu/self/ferroceed /cpu/self/ferroceed:model=gfx90a >/dev/null
entries=$(find "$folder" -type f | wc -l) bytes=$(cat "$folder"/* | wc -c)
check "a program fills it" 0 "" test "$entries" -gt 1
check "which shows" 0 "*\"entries\": $entries,*\"bytes\": $bytes,*" cache show --json
# Usage: listed EXPRESSION
listed() {
  cache list --json |
    python3 -c 'import json, sys; ks = json.load(sys.stdin)[0]["kernels"]; print(eval(sys.argv[1]))' "$1"
}
compiler=$("${CXX:-c++}" --version | head -n 1)
check "the list has each kernel" 0 "$folder: $entries kernels*kernel  *device  *compiler  *size  last use
  ferroceed_*  emulator  $compiler* KiB  today*" cache list
check "also in JSON" 0 "($entries, $bytes, {'emulator'}, True)" listed '(len(ks), sum(k["bytes"] for k in ks),
  {k["device"] for k in ks}, all(abs(k["last_use"] - __import__("time").time()) < 3600 for k in ks))'

entry=$(find "$folder" -type f | head -n 1)
cp "$entry" "$scratch/entry"
python3 tests-c/command/relabel.py "$entry"
report "a hostile label reaches neither form" "$({ cache list && cache list --json; } | LC_ALL=C grep -c '[^ -~]')" 0
report "nor adds a line, nor a long one" "$(cache list | grep -c '^.\{1,300\}$')" $((entries + 2))
check "JSON keeps it whole" 0 True listed 'ks[0]["kernel"] == "a\x1b[2J\n\"\x7f\x9b\u202e\U0001f600"'
truncate -s 200 "$entry"
check "a damaged entry has no label" 0 "*(damaged, or from another version)  *-  *-  *1 KiB*" cache list
cp "$scratch/entry" "$entry"

key=$(printf 'a%.0s' $(seq 64))
other() { echo "$1${key#?}"; }
mkdir "$folder/$(other 1).kernel" "$folder/inner"
echo mine >"$scratch/outside"
ln -s "$scratch/outside" "$folder/$(other 2).kernel"
for name in notes.txt my.kernel "$key" "$key.kernel.bak" "$(other x).kernel" "$(other A).kernel" "${key}0.kernel" \
  "inner/$key.kernel"; do
  touch -d '2 days ago' "$folder/$name"
done
touch "$folder/$key.kernel-lock" "$folder/${key}Ab3dEf.kernel-part"
kept=$(find "$folder" ! -size +0c -o ! -type f | sort)
touch -d '2 hours ago' "$folder/$(other 3).kernel-lock" "$folder/$(other 3)Ab3dEf.kernel-part"

check "other files are not counted" 0 "$folder: $entries kernels,*" cache
check "a wrong word clears nothing" 2 '*unexpected argument "clean"*' cache clean
check "clearing counts what it removes" 0 "*\"removed_bytes\": $bytes,*\"removed_entries\": $entries*" cache clear --json
report "other files and live locks stay" "$(find "$folder" | sort) $(cat "$scratch/outside")" "$kept mine"

echo entry >"$folder/$key.kernel"
check "with the cache off, nothing is cleared" 0 "off: *" env FERROCEED_CACHE_DIR=off "$ferroceed" cache clear
if chown 12345 "$folder/$key.kernel" 2>/dev/null; then
  check "another user's entry stays" 0 "*removed 0 kernels*left 1 kernel of other users" cache clear
else
  echo "SKIP: cache: only root can make another user's file"
fi

chmod g+w "$folder"
check "a folder that others can write" 0 "*: 1 kernel,*warning: other users can write*chmod go-w*" cache
export FERROCEED_CACHE_DIR="$scratch/outside"
check "a file in the folder's place" 0 "*warning: cannot list*Not a directory*FERROCEED_CACHE_DIR*" cache
check "cannot be listed" 1 "ferroceed: cannot list*" cache list
check "cannot be cleared" 1 "ferroceed: cannot list*" cache clear
report "and is left alone" "$(cat "$scratch/outside")" mine
report_match "a full disk is an error" "$(cache show 2>&1 >/dev/full; echo $?)" "ferroceed: cannot write the output: *?1"
