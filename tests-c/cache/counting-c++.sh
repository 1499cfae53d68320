#!/bin/sh
# The emulator's compiler, which notes each compile in the file $COMPILES.
# With STALL set it compiles nothing, and lasts until its caller is gone.
if [ "$1" != --version ]; then
  echo >>"$COMPILES"
  if [ -n "${STALL:-}" ]; then
    while kill -0 $PPID 2>/dev/null; do sleep 0.1; done
    exit 1
  fi
fi
exec "$REAL_CXX" "$@"
