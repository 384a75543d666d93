#!/bin/sh
# Checks random kernels against the host, in batches that take turns at -O0 and -O3:
#
#   sweep.sh threads|warps HIPCC FIRST COUNT [LIBRARY]
#
# With a LIBRARY, HIPCC is AMD's. The batches are then built at -O1 and -O3, and run with that library preloaded, in both
# modes of translation. ARCH names a target other than gfx1030, and WARP_SIZE=64 adds -mwavefrontsize64.
set -eu
[ $# = 4 ] || [ $# = 5 ] || { echo "usage: $0 threads|warps HIPCC FIRST COUNT [LIBRARY]" >&2; exit 2; }
kind=$1 hipcc=$2 seed=$3 end=$(($3 + $4)) library=${5:-} batch=100 low=0 failed=0
here=$(dirname "$0") work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
[ -z "$library" ] || low=1
level=$low
flags=--offload-arch=${ARCH:=gfx1030}
case $ARCH in gfx9*) WARP_SIZE=64 ;; esac
[ "${WARP_SIZE:=32}" = 32 ] || flags="$flags -mwavefrontsize64 -DWARP_SIZE=64"
c++ -std=c++17 -DWARP_SIZE=$WARP_SIZE "$here/generate.cpp" -o "$work/generate"
run() { HIPZE_CACHE_DIR="$work/cache" LD_PRELOAD=$library HIPZE_TRANSLATE=$1 "$work/kernels"; }
run_all() {
  status=0
  for mode in optimised ${library:+exact}; do run $mode || status=1; done
  return $status
}
while [ "$seed" -lt "$end" ]; do
  count=$((end - seed < batch ? end - seed : batch))
  "$work/generate" "$kind" "$seed" "$count" > "$work/kernels.hip"
  if "$hipcc" -O$level -Xarch_host -O0 -std=c++17 $flags -w -I "$here/.." "$work/kernels.hip" -o "$work/kernels" &&
    run_all; then
    echo "seeds $seed to $((seed + count - 1)) agree at -O$level"
  else
    echo "seeds $seed to $((seed + count - 1)) FAIL at -O$level"
    failed=1
  fi
  rm -rf "$work/cache"
  seed=$((seed + count)) level=$((3 + low - level))
done
exit $failed
