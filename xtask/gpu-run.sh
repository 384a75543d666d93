#!/bin/bash
# Runs the bundle that `cargo xtask gpu-bundle` made, on a machine with an NVIDIA GPU.
#
#   run.sh [tests] [benchmarks]     both by default
#
# The tests need ctest, and the benchmarks nvcc to build the peer. Logs go to $LOGS, by default ./logs.
# Tests that need clang or AMD's packages are left out.
# TESTS is a regular expression that picks CTest's tests. BENCHMARKS lists some of `kernels`, `patterns`, `calls`,
# `matrices` and `threads`, and ROUNDS is how often each runs.
set -euo pipefail
bundle=$(cd "$(dirname "$0")" && pwd)
logs=$(mkdir -p "${LOGS:-logs}" && cd "${LOGS:-logs}" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
failed=()

unpack() {
  tar -xf "$bundle/hipze.tar.xz" -C "$work"
  for package in "$bundle"/*.deb; do dpkg -x "$package" "$work/llvm"; done
  # CTest's files name the checkout that they were made in.
  find "$work" -name CTestTestfile.cmake -exec sed -i "s|$(cat "$work/checkout")|$work|g" {} +
  export LD_LIBRARY_PATH=$work/target/dist/lib:$work/llvm/usr/lib/x86_64-linux-gnu${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  export HIPZE_CACHE_DIR=$work/cache HIPZE_DEVICE=nvidia
}

run_tests() {
  timeout 200 "$work/target/dist/lib/hipze/driver-tests" --skip system_loader --skip intel --test-threads 8 \
    > "$logs/driver.log" 2>&1 || failed+=("the driver's tests")
  grep -E 'FAILED|^test result' "$logs/driver.log" | tail -20
  for project in samples hip_tests; do
    ctest --test-dir "$work/target/cmake/$project" --parallel 8 --timeout 100 --output-on-failure -R "${TESTS:-.}" \
      --label-exclude needs-toolchain > "$logs/$project.log" 2>&1 || failed+=("$project")
    sed -n '/tests passed/,$p' "$logs/$project.log"
  done
}

run_benchmarks() {
  cd "$work/benches"
  # shellcheck disable=SC2086
  timeout 1000 "$work/xtask" bench-gpu --rounds "${ROUNDS:-3}" --preload "$work/target/dist/lib/libamdhip64.so.5" \
    ${BENCHMARKS:-} | tee "$logs/benchmarks.md" || failed+=("the benchmarks")
}

[ $# -gt 0 ] || set -- tests benchmarks
for part in "$@"; do
  [[ $part =~ ^(tests|benchmarks)$ ]] || { echo "usage: $0 [tests] [benchmarks]" >&2; exit 2; }
done
unpack
nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
for part in "$@"; do "run_$part"; done
[ ${#failed[@]} -eq 0 ] || { printf 'Failed: %s\n' "${failed[@]}"; exit 1; }
