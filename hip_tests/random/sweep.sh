#!/bin/sh
# Checks random kernels against the host, in batches that take turns at -O0 and -O3: sweep.sh HIPCC FIRST COUNT.
set -eu
[ $# = 3 ] || { echo "usage: $0 HIPCC FIRST COUNT" >&2; exit 2; }
hipcc=$1 seed=$2 end=$(($2 + $3)) batch=100 level=0 failed=0
here=$(dirname "$0") work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
"$hipcc" -x c++ "$here/generate.cpp" -o "$work/generate"
while [ "$seed" -lt "$end" ]; do
  count=$((end - seed < batch ? end - seed : batch))
  "$work/generate" "$seed" "$count" > "$work/kernels.hip"
  if "$hipcc" -O$level -w -I "$here/.." "$work/kernels.hip" -o "$work/kernels" &&
    HIPZE_CACHE_DIR="$work/cache" "$work/kernels"; then
    echo "seeds $seed to $((seed + count - 1)) agree at -O$level"
  else
    echo "seeds $seed to $((seed + count - 1)) FAIL at -O$level"
    failed=1
  fi
  rm -rf "$work/cache"
  seed=$((seed + count)) level=$((3 - level))
done
exit $failed
