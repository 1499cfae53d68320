#!/bin/sh
# Usage: build.sh LIBCEED ARCHIVE LIBRARY FOLDER
# Builds programs that get libCEED in different ways. ARCHIVE is the libceed.a of LIBCEED, and LIBRARY is ferroceed.
set -eu

here=$(dirname "$(realpath "$0")")
libceed=$1 archive=$2 library=$3 folder=$4 faulty=$here/../stand_ins/faulty.c
rm -rf "$folder"
mkdir -p "$folder/driver" "$folder/odd: libs" "$folder/private" "$folder/roctx"
cd "$folder"

compile() { "${CC:-cc}" -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -fPIC -isystem "$libceed/include" "$@"; }
# Usage: relink OUTPUT ARGUMENT...
relink() { compile -shared -o "$@" -Wl,--whole-archive "$archive" -Wl,--no-whole-archive -lm; }

compile -o shared "$here/app.c" -L"$libceed/lib" -Wl,-rpath,"$libceed/lib" -lceed
compile -o lost "$here/app.c" -L"$libceed/lib" -lceed
compile -o static -s "$here/app.c" "$archive" -lm
compile -o exporting -rdynamic "$here/app.c" "$archive" -lm

# LD_LIBRARY_PATH may give it another libCEED.
compile -c "$here/workload.c"
compile -o workload workload.o -L"$libceed/lib" -Wl,--enable-new-dtags,-rpath,"$libceed/lib" -lceed -lm
compile -o linked workload.o -L"$libceed/lib" -Wl,-rpath,"$libceed/lib" -lceed -Wl,--no-as-needed "$library" -lm
compile -shared -o roctx/libroctx64.so.4 "$here/../stand_ins/profiler.c"
ln -s libroctx64.so.4 roctx/librocprofiler-sdk-roctx.so.1

# As with MFEM: libCEED is linked to a library, or is inside one.
compile -shared -DMIDDLE -o libthrough.so "$here/app.c" -L"$libceed/lib" -Wl,-rpath,"$libceed/lib" -lceed
compile -shared -DMIDDLE -o libinside.so "$here/app.c" "$archive" -lm
compile -shared -DMIDDLE -o libhidden.so "$here/app.c" "$archive" -lm -Wl,--exclude-libs,ALL
for name in through inside hidden; do
  compile -DFRONT -o $name "$here/app.c" -L. -l$name -Wl,-rpath,"$folder"
done

compile -shared -o driver/libcuda.so.1 "$faulty"
ln -s libcuda.so.1 driver/libcuda.so

# Only the program's own search path leads to this libCEED, and to the library that it needs.
compile -shared -o private/libfaulty.so -Wl,-soname,libfaulty.so "$faulty"
relink private/libceed.so -Wl,--no-as-needed -Lprivate -lfaulty
# shellcheck disable=SC2016 # The loader expands it.
compile -o private/app "$here/app.c" -Lprivate -lceed -Wl,--disable-new-dtags,-rpath,'$ORIGIN'
ln -s private/app link
cp "$libceed/lib/libceed.so" "odd: libs"
