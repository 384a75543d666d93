# Uses an installed prefix as a new user would: installed.sh PREFIX. The current folder has the samples' sources, and
# `amd`, a program from AMD's toolchain.
set -euo pipefail
prefix=$1
export PATH=$prefix/bin:/usr/bin:/bin HIPZE_CACHE_DIR=$(mktemp -d -p .)

links_here() { ldd "$1" | grep -F "=> $prefix/lib/" | grep libamdhip64; }

# logged [-i] [VARIABLE=VALUE]... COMMAND...: runs it as env does. `loaded` then has a line for each library that each of
# its processes loaded: the program, a tab, and the library.
logged() {
  local clear=() logs
  [[ $1 != -i ]] || { clear=(-i); shift; }
  logs=$(mktemp -d -p "$PWD")
  env "${clear[@]}" LD_DEBUG=libs LD_DEBUG_OUTPUT="$logs/process" "$@"
  # A log names its program after the libraries that it starts with, and before those that it opens.
  awk -F ': ' 'function flush() { for (library in libraries) print program "\t" library; split("", libraries) }
    FNR == 1 { flush() }
    /calling init: / && !/ld-linux/ { libraries[$NF] }
    /transferring control: / { program = $NF; flush() }
    END { flush() }' "$logs"/* > loaded
}

# Each of these programs of lib/hipze ran, with the prefix's LLVM, and took nothing from the system but glibc.
ran_on_own_libraries() {
  for name in "$@"; do
    # The log has argv[0], which may lack the folder.
    awk -F '\t' -v path="$prefix/lib/hipze/$name" -v name="${name##*/}" '$1 == path || $1 == name { print $2 }' loaded > libraries
    grep -m1 "^$prefix/lib/hipze/.*/libLLVM" libraries || { echo "$name did not run on the prefix's LLVM"; exit 1; }
    if grep -v -e "^$prefix/" -e '/lib[cm].so.6$' -e '/lookups.so$' libraries; then echo "$name loaded these"; exit 1; fi
  done
}

has_no_llvm() {
  grep "^$1"$'\t' loaded > libraries
  if grep -F /lib/hipze/llvm/ libraries; then echo "$1 loaded these"; exit 1; fi
}

hipze info | grep -F "in $prefix"
hipconfig --check

# Another LLVM in the user's LD_LIBRARY_PATH must not be taken. These would fail to load.
mkdir -p decoys
touch decoys/{libLLVM.so.22.1,libclang-cpp.so.22.1,libz3.so.4,libtinfo.so.6}
logged LD_LIBRARY_PATH="$PWD/decoys" hipcc -O2 saxpy.hip -o saxpy
ran_on_own_libraries llvm/bin/clang llvm/bin/clang-offload-bundler llvm-spirv
links_here saxpy
# Without even PATH, as under cron or a batch system.
logged -i HIPZE_CACHE_DIR="$HIPZE_CACHE_DIR" HIPZE_DEVICE=cpu ./saxpy
ran_on_own_libraries hipze-compile llvm/bin/ld.lld
has_no_llvm ./saxpy

cat > rtc.c <<'END'
#include <hip/hiprtc.h>
int main(void) {
  hiprtcProgram program;
  size_t size = 0;
  hiprtcCreateProgram(&program, "__global__ void set(int* value) { *value = 1; }", "set.hip", 0, 0, 0);
  return hiprtcCompileProgram(program, 0, 0) || hiprtcGetCodeSize(program, &size) || size == 0;
}
END
hipcc rtc.c -lhiprtc -o rtc
logged ./rtc
ran_on_own_libraries llvm/bin/clang llvm-spirv
has_no_llvm ./rtc

# The options for which clang needs more files than its own.
cat > host.c <<'END'
#include <omp.h>
int main(void) {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads += omp_get_num_threads();
  return threads != 9;
}
END
for option in -flto -fuse-ld=lld -fsanitize=undefined -fprofile-instr-generate; do
  hipcc -fopenmp $option host.c -o host
  ./host
  ldd host | grep -F "=> $prefix/lib/libomp.so.5"
done
echo '__attribute__((device)) int value;' > archived.hip
logged hipcc -fgpu-rdc -c archived.hip
ran_on_own_libraries llvm/bin/llvm-objcopy
logged hipcc -fgpu-rdc --emit-static-lib archived.o -o archived.a
ran_on_own_libraries llvm/bin/llvm-ar
HIPZE_CLANG=/no/such/clang hipze info | grep 'HIPZE_CLANG: /no/such/clang'

licences=$prefix/share/doc/hipze/licences
grep -q 'LLVM Exceptions' "$licences/libllvm22"
grep -q 'Apache License' "$licences/common-licenses/Apache-2.0"
grep -q 'Permission is hereby granted' "$licences"/crates/libc-*/LICENSE-MIT
grep '^libz3-4: z3=' "$licences/README"

readelf --dynamic amd | grep 'NEEDED.*libamdhip64.so.5'
hipze run --summary ./amd 2>&1 | grep ' hipLaunchKernel$'
LD_PRELOAD=$prefix/lib/libamdhip64.so.5 ./amd

cat > count.c <<'END'
#include <hip/hip_runtime_api.h>
#include <roctracer/roctx.h>
int main(void) {
  int count = 0;
  roctxMark("counting");
  return hipGetDeviceCount(&count) != hipSuccess || count < 1 || !__HIPZE__;
}
END
cc count.c $(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs hipze) -lroctx64 -o count
links_here count
./count

set +eu
source "$prefix/share/bash-completion/completions/hipze"
COMP_WORDS=(hipze run --su) COMP_CWORD=2
_hipze hipze --su run
[[ ${COMPREPLY[*]} == --summary ]]
