# shellcheck shell=bash
# Builds and runs a user's programs against an installed ferroceed.
. .ci/packaging/common.sh

# Usage: served COMMAND...
# Every way to install ends here. The command applies an operator, on a resource that only ferroceed has, and the
# log must show that one of these kernels was launched.
kernels='ferroceed_Operator'
served() {
  quietly env -C "$scratch" FERROCEED_LOG=info "$@" /cpu/self/ferroceed
  said "The result is right."
  grep -Eq "^ferroceed: +[1-9][0-9]* .* $kernels" "$scratch/output" ||
    fail "$* launched no kernel named $kernels...: $(cat "$scratch/output")"
  echo "PASS: ferroceed serves ${label:-${*//$scratch\//}}"
}

# Usage: as LABEL served COMMAND...
as() { label=$1 "${@:2}"; }

# Usage: build_unmodified [OPTION...]
# $scratch/unmodified is an example that links libCEED alone.
# shellcheck disable=SC2120
build_unmodified() {
  cc -D_GNU_SOURCE examples/curl_curl.c "$@" -I"$scratch/shared/include" -L"$scratch/shared/lib" \
    -Wl,-rpath,"$scratch/shared/lib" -lceed -lm -ldl -o "$scratch/unmodified"
}

# Usage: needs PROGRAM PATTERN
# The pattern is for those of libferroceed and libceed that it loads, in order.
needs() {
  found=$(readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(lib\(ferro\)\?ceed\..*\)\]/\1/p' | xargs)
  [[ $found =~ ^$2$ ]] || fail "$1 needs '$found', not '$2'"
}
ferroceed_first='libferroceed\.so\.[0-9]+( libceed\.so)?'

# Usage: with_cmake FOLDER OPTION...
with_cmake() {
  quietly cmake -S "$scratch/user" -B "$1" "${@:2}"
  quietly cmake --build "$1" -j"$(nproc)"
  for program in plain libceed_first indirect counting; do
    if [[ $1 = *static ]]; then needs "$1/$program" ''; else needs "$1/$program" "$ferroceed_first"; fi
    served "$1/$program"
  done
}

# Usage: with_pkg_config PREFIX
with_pkg_config() {
  flags() { PKG_CONFIG_PATH=$prefix/lib/pkgconfig:$scratch/$1/lib/pkgconfig pkg-config --cflags --libs "${@:2}"; }
  local prefix=$1 example=$1/share/doc/ferroceed/examples/curl_curl.c out=$scratch/pkg-config
  read -ra shared <<<"$(flags shared ferroceed)"
  read -ra static <<<"$(flags static --static ferroceed-static)"
  read -ra mismatched <<<"$(flags shared --static ferroceed-static)"
  mkdir -p "$out"
  cc -D_GNU_SOURCE -Dmain=example_main -fPIC -I"$scratch/shared/include" -c "$example" -o "$out/solver.o"
  cc -shared "$out/solver.o" -L"$scratch/shared/lib" -lceed -lm -ldl -o "$out/libsolver.so"

  cc -Wl,--as-needed "$scratch/user/indirect.c" "${shared[@]}" "$out/libsolver.so" \
    -Wl,-rpath-link,"$scratch/shared/lib" -o "$out/indirect"
  needs "$out/indirect" "$ferroceed_first"
  served LD_LIBRARY_PATH="$prefix/lib:$scratch/shared/lib" "$out/indirect"

  cc "$scratch/user/indirect.c" "$out/solver.o" "${static[@]}" -o "$out/static"
  needs "$out/static" ''
  served "$out/static"
  refused libceed.a cc "$scratch/user/indirect.c" "$out/solver.o" "${mismatched[@]}" -o "$out/mismatched"
}
