#!/bin/sh
# A program built against AMD's header and library runs on ours when that is preloaded, and prints no warning.
set -eu
prefix=$1 amd=/usr/lib/x86_64-linux-gnu/libamdhip64.so.5
[ -e "$amd" ] || { echo "skipped: Debian's libamdhip64-dev is not installed"; exit 77; }

cc -D__HIP_PLATFORM_AMD__ "$(dirname "$0")/parts/amd_host.c" "$amd" -o amd_host
# expect PATTERN [VARIABLE=VALUE...] PROGRAM [MINOR]
expect() {
  pattern=$1
  shift
  output=$(HIPZE_DEVICE=${HIPZE_DEVICE:-*} LD_BIND_NOW=1 LD_PRELOAD="${LD_PRELOAD:-} $prefix/lib/libamdhip64.so.5" env "$@" 2>&1) || true
  case $output in $pattern) ;; *) echo "$*: $output"; exit 1 ;; esac
}
expect right ./amd_host

# The release of HIP 5 comes from the variable, else from the compiler's note, else from AMD's installed libraries.
printf 'AMD clang version 16.0.0 (llvm-project roc-5.5.1 23194)\0' >amd_host.note
objcopy --update-section .comment=amd_host.note amd_host amd_host.5.5
expect right ./amd_host.5.5 5
expect right HIPZE_HIP5=5.7.1 ./amd_host.5.5 7
mkdir -p amd_host.lib
touch amd_host.lib/libamdhip64.so.5.0.1
ln -sf libamdhip64.so.5.0.1 amd_host.lib/libamdhip64.so.5
expect '*set HIPZE_HIP5*' "LD_LIBRARY_PATH=$PWD/amd_host.lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" ./amd_host

# Each HIP function of AMD's library is in ours, with the same version.
functions() { nm --dynamic --defined-only "$1" | awk '$2 == "T" && $3 ~ /^(_|hip)/ { print $3 }' | sort; }
functions "$amd" >amd.symbols
[ -s amd.symbols ]
missing=$(functions "$prefix/lib/libamdhip64.so.5" | comm -13 - amd.symbols)
[ -z "$missing" ] || { echo "missing: $missing"; exit 1; }
