#!/bin/sh
# Usage: build.sh HIP_INCLUDE LIBCEED DESTINATION
# Makes a folder that serves as both ROCM_DIR and CEED_DIR on a machine with no GPU. HIP_INCLUDE has
# AMD's hip/ headers, whose release the stand-in takes. LIBCEED is a CPU-only build, with its objects.
set -eu

here=$(dirname "$(realpath "$0")")
headers=$(realpath "$1") libceed=$(realpath "$2") destination=$(realpath -m "$3")
major=$(sed -n 's/^#define HIP_VERSION_MAJOR //p' "$headers/hip/hip_version.h")

mkdir -p "$destination/include" "$destination/lib"
ln -sfn "$headers/hip" "$libceed"/include/* "$destination/include"
ln -sfn "$libceed/backends" "$destination/backends"

# Usage: link NAME ARGUMENT...
link() {
  name=$1
  shift
  "${CC:-cc}" -std=c11 -D_GNU_SOURCE -D__HIP_PLATFORM_AMD__ -O2 -g -Wall -Wextra -Werror -shared -fPIC \
    -isystem "$destination/include" -DBUILTINS_HEADER="\"$here/builtins.h\"" \
    -L"$destination/lib" "-Wl,-rpath,$destination/lib,-soname,$name" -o "$destination/lib/$name" "$@"
}

# hipRTC left the runtime's library in ROCm 7.
runtime=libamdhip64.so.$major
if [ "$major" -lt 7 ]; then
  link "$runtime" "$here/runtime.c" "$here/machine.c" "$here/hiprtc.c" -ldl
else
  link "$runtime" "$here/runtime.c" "$here/machine.c" -ldl
  link "libhiprtc.so.$major" "$here/hiprtc.c" -l:"$runtime"
fi
ln -sf "$runtime" "$destination/lib/libamdhip64.so"

find "$libceed/build/interface" "$libceed/build/backends" "$libceed/build/gallery" -name '*.o' \
  >"$destination/objects"
link libceed.so -fvisibility=hidden "$here/backends.c" "$here/device_getters.c" "$here/operators.c" \
  "$here/vector.c" "$libceed/interface/ceed-hip.c" @"$destination/objects" -lamdhip64 -lm
