# Libraries for several architectures in one process: one whose kernels would not match its host code is refused.
set -eu
hipcc=$1/bin/hipcc source=$(dirname "$0")/identity.hip
mkdir -p identity && cd identity
if [ ! lib90a.so -nt "$source" ]; then
  for architecture in 1010 1030 90a; do
    "$hipcc" -fPIC --offload-arch=gfx$architecture -DNAME=check_$architecture -c "$source" -o $architecture.o
    "$hipcc" -shared $architecture.o -o lib$architecture.so
  done
fi
cat > main.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int main(int count, char** words) {
  for (int i = 1; i < count; i += 2) printf("%d ", ((int (*)(void))dlsym(dlopen(words[i], RTLD_NOW), words[i + 1]))());
}
END
cc main.c -o main

# expect RESULTS MESSAGE [LIBRARY FUNCTION]...
expect() {
  results=$1 message=$2
  shift 2
  [ "$(./main "$@" 2> said)" = "$results " ] && grep -q "$message" said || { echo "$*: $(./main "$@")"; exit 1; }
}
expect '1010 -209 1010' 'compiled as gfx1030, but its host code sees gfx1010' \
  ./lib1010.so check_1010 ./lib1030.so check_1030 ./lib1010.so check_1010
expect '1030 0 -209' 'compiled as gfx90a, but its host code sees gfx1030' ./lib1030.so check_1030 \
  ./lib1030.so obeys_90a ./lib90a.so check_90a
expect '900 1 1 -209' 'compiled as gfx1030, but its host code sees gfx90a' ./lib90a.so check_90a \
  ./lib90a.so compiles_as_90a ./lib90a.so obeys_90a ./lib1030.so check_1030
[ "$(HIPZE_ARCH=gfx1100:wavefrontsize64+ ./main ./lib1030.so keeps_warps_of_64)" = '1 ' ]
[ "$(HIPZE_ARCH=gfx1100 ./main ./lib1030.so keeps_warps_of_64)" = '0 ' ]

# Machine code of another generation runs, as in release 0.1.
printf '#include <hip/hip_runtime.h>\n__global__ void k() {}\n%s\n' \
  'extern "C" int launch() { k<<<1, 1>>>(); return hipGetLastError() + hipDeviceSynchronize(); }' > amd.hip
[ libamd.so -nt "$source" ] || /usr/bin/hipcc -w -shared -fPIC --offload-arch=gfx1010 amd.hip -o libamd.so
export LD_LIBRARY_PATH=$1/lib
expect '1030 0' 'compiled as gfx1010, but this process' ./lib1030.so check_1030 ./libamd.so launch

# The program's own code decides, though a library is registered later.
cat > own.c <<'END'
#include <dlfcn.h>
int check_1030(void);
int main(void) { return !dlopen("./lib90a.so", RTLD_NOW) || check_1030() != 1030; }
END
"$hipcc" own.c 1030.o -o own
./own
