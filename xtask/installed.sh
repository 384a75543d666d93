# Uses an installed prefix as a new user would: installed.sh PREFIX. The current folder has the samples' sources, and
# `amd`, a program from AMD's toolchain.
set -euo pipefail
prefix=$1
export PATH=$prefix/bin:/usr/bin:/bin HIPZE_CACHE_DIR=$(mktemp -d -p .)

links_here() { ldd "$1" | grep -F "=> $prefix/lib/" | grep libamdhip64; }

hipze info | grep -F "in $prefix"
hipconfig --check
hipcc -O2 saxpy.hip -o saxpy
links_here saxpy
# Without even PATH, as under cron or a batch system.
env -i HIPZE_CACHE_DIR="$HIPZE_CACHE_DIR" ./saxpy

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
