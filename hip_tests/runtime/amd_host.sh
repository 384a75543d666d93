#!/bin/sh
# A program built against AMD's header and library runs on ours when that is preloaded, and prints no warning.
set -eu
prefix=$1 amd=/usr/lib/x86_64-linux-gnu/libamdhip64.so.5
[ -e "$amd" ] || { echo "skipped: Debian's libamdhip64-dev is not installed"; exit 77; }

cc -D__HIP_PLATFORM_AMD__ "$(dirname "$0")/parts/amd_host.c" "$amd" -o amd_host
output=$(HIPZE_DEVICE=${HIPZE_DEVICE:-*} LD_BIND_NOW=1 LD_PRELOAD="${LD_PRELOAD:-} $prefix/lib/libamdhip64.so.5" ./amd_host 2>&1) || true
[ "$output" = right ] || { echo "$output"; exit 1; }

# Each HIP function of AMD's library is in ours, with the same version.
functions() { nm --dynamic --defined-only "$1" | awk '$2 == "T" && $3 ~ /^(_|hip)/ { print $3 }' | sort; }
functions "$amd" >amd.symbols
[ -s amd.symbols ]
missing=$(functions "$prefix/lib/libamdhip64.so.5" | comm -13 - amd.symbols)
[ -z "$missing" ] || { echo "missing: $missing"; exit 1; }
