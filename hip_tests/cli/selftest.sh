source "$(dirname "$0")/common.sh"

expect 0 '^No check failed' "$hipze" selftest
expect 1 'no device to test' "$hipze" selftest --device gpu:99
