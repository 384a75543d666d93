source "$(dirname "$0")/common.sh"
export HIPZE_CACHE_DIR=$work/cache

cat > program.hip <<'END'
#include <hip/hip_runtime.h>
__global__ void kernel() {}
int main() {
  kernel<<<1, 1>>>();
  return hipGetLastError() != hipSuccess || hipDeviceSynchronize() != hipSuccess;
}
END
"$(dirname "$hipze")/hipcc" program.hip -o program
expect 0 '^Entries  0$' "$hipze" cache
./program
expect 0 '^Entries  [12]$' "$hipze" cache show
expect 0 '^Entries  [12]$' "$hipze" cache limit 1.5G
expect 0 '^Limit    1.5 GiB$' "$hipze" cache
expect 0 '^Entries  0$' "$hipze" cache clear
./program
expect 0 '^Entries  0$' "$hipze" cache limit 100
expect 2 'a size such as' "$hipze" cache limit lots
