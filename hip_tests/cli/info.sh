source "$(dirname "$0")/common.sh"

expect 0 '^    CPU  .*: [0-9]+ threads' "$hipze" info
expect 0 '^  device 2: ' env HIPZE_DEVICE=cpu HIPZE_CPU_DEVICES=3 "$hipze" info
expect 0 'CPU .*, no fp64' env HIPZE_DRIVER_WITHOUT=fp64 "$hipze" info
expect 1 'Change or unset HIPZE_DEVICE' env HIPZE_DEVICE=gpu:99 "$hipze" info
expect 0 '^  - .*clang' env HIPZE_CLANG="$work/no-clang" "$hipze" info
expect 0 '^  - .*install g[+][+]' env HIPCC_COMPILE_FLAGS_APPEND=-nostdlibinc "$hipze" info
