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
"$hipze" cache limit 1G > /dev/null

# The program must run, whatever has happened to the cache.
expect_entries() { expect 0 "^Entries  $1\$" "$hipze" cache; }
for _ in 1 2 3 4 5 6; do HIPZE_LOG=info ./program 2>> writers.log & writers+=($!); done
for writer in "${writers[@]}"; do wait "$writer"; done
[[ $(grep -c 'compiling {"Lower"' writers.log) == 1 ]]
expect_entries 2
[[ $(stat -c %a cache cache/*.so) == $'700\n600' ]]
truncate --size=-1 cache/*.so cache/*.spv
./program
expect_entries 2

# After `compile`, a launch of whole warps finds all that it needs.
sed 's/1, 1>>>/1, 64>>>/' program.hip > warps.hip
"$(dirname "$hipze")/hipcc" warps.hip -o warps
"$hipze" cache clear > /dev/null
expect 0 '^1 of 1 kernels are ready.$' "$hipze" compile --portable warps
expect_entries 1
expect 0 '^1 of 1 kernels are ready for ' "$hipze" compile warps
expect_entries 2
./warps
expect_entries 2

# A linker that kills the compiler, or the program too while that holds the entry's lock. The program goes first,
# or it could see the compiler end and exit by itself.
"$hipze" cache clear > /dev/null
mkdir killers
printf '#!/bin/sh\nkill -9 $VICTIM $PPID\n' > killers/ld.lld-22
chmod +x killers/ld.lld-22
expect 1 'cannot compile kernel .*signal: 9' env PATH="$work/killers" TMPDIR="$work" ./program
expect 137 '' sh -c 'VICTIM=$$ PATH=$PWD/killers TMPDIR=$PWD exec ./program'
expect_entries 1
./program
expect_entries 2

chmod g+w cache
expect 0 'not using .*cache as the kernel cache: other users can write' env TMPDIR="$work" ./program
unset HIPZE_CACHE_DIR XDG_CACHE_HOME
for home in --unset=HOME HOME=/proc/none; do
  expect 0 "^Folder   $work/hipze-$(id -u)\$" env "$home" TMPDIR="$work" sh -c './program && "$0" cache' "$hipze"
done
env HOME=/proc/none TMPDIR=/proc/none ./program

if ! unshare --map-root-user --mount true; then
  echo 'Skipped: a full and a read-only disk, since this system allows no mount namespace.'
  exit 77
fi
mkdir disk
unshare --map-root-user --mount bash -e << 'END'
export HOME=$PWD/disk TMPDIR=$PWD/disk
mount -t tmpfs -o size=16k none disk
mkdir -p -m 700 disk/.cache/hipze
cat /dev/zero > disk/filler || true
./program
test -z "$(find disk/.cache -size +0 -type f)"
rm disk/filler
mount -o remount,ro disk
./program
END
