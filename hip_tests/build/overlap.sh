# Compiling for the host and the device at once gives what clang gives by itself, and leaves nothing behind.
set -eu
[ "$(nproc)" -ge 2 ] || { echo "hipcc does this only with two processors"; exit 77; }
rm -rf overlap && mkdir -p overlap/bin overlap/tmp && cd overlap
# Only one run of a hipcc at a time does it. So this copy always does, but for when its lock is taken.
cp "$1/bin/hipcc" bin && ln -s "$1/include" "$1/lib" .
export TMPDIR="$PWD/tmp"
cat > both.hip <<'END'
#include <hip/hip_runtime.h>
#warning from each side
__global__ void kernel(int* out) { *out = 1; }
#if BROKEN == 1 + defined(__HIP_DEVICE_COMPILE__)
#error from one side
#endif
END
flock bin/hipcc bin/hipcc -MD -c both.hip 2> serial.log
mv both.o serial.o && mv both.d serial.d
bin/hipcc -MD -c both.hip 2> both.log
for kind in o d log; do cmp both.$kind serial.$kind; done

for side in 1 2; do
  touch both.o
  if bin/hipcc -DBROKEN=$side -c both.hip 2> both.log; then exit 1; fi
  [ "$(grep -c 'error: from one side' both.log)" = 1 ]
  [ -z "$(find . -name 'both*.o*' -o -path './tmp/*')" ]
done
