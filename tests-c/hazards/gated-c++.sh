#!/bin/sh
# The emulator's compiler. If $GATE names a pipe, the first compile writes to it, and then waits to read from it.
if [ "$1" != --version ] && [ -n "${GATE:-}" ] && mkdir "${GATE%/*}/taken" 2>/dev/null; then
  echo >"$GATE"
  read -r _ <"$GATE"
fi
exec "${REAL_CXX:-c++}" "$@"
