#!/bin/bash
# Runs the bundle that `cargo xtask gpu-bundle` made, on a machine with an NVIDIA GPU.
#
#   run.sh [tests] [benchmarks]     both by default
#
# The tests need ctest, and the benchmarks nvcc to build the peer. Logs go to $LOGS, by default ./logs.
# Tests that need clang or AMD's packages are left out.
# TESTS is a regular expression that picks CTest's tests, and ROUNDS the number of runs of each benchmark.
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

# Reads lines of side, name, figure and unit, and prints each name's medians and hipze's speed relative to CUDA's.
compare() {
  awk -F '\t' '
    function median(key,   sorted, n, i, j) {
      for (i = 1; i <= count[key]; i++) {
        for (j = n++; j > 0 && sorted[j] > figure[key, i]; j--) sorted[j + 1] = sorted[j]
        sorted[j + 1] = figure[key, i]
      }
      return sorted[int((n + 1) / 2)]
    }
    NF == 4 { if (!($2 in unit)) names[++rows] = $2; unit[$2] = $4; figure[$1 $2, ++count[$1 $2]] = $3 + 0 }
    END {
      print "| | hipze | CUDA | Speed |\n|---|---|---|---|"
      for (row = 1; row <= rows; row++) {
        name = names[row]; ours = median("hipze" name); theirs = median("cuda" name)
        if (!ours || !theirs) { print "| " name " | did not run on both | | |"; continue }
        speed = unit[name] ~ /\/s$/ ? ours / theirs : theirs / ours
        logs += log(speed); compared++
        printf "| %s | %.4g %s | %.4g %s | %.2f |\n", name, ours, unit[name], theirs, unit[name], speed
      }
      if (compared) printf "| Geometric mean | | | %.2f |\n\n", exp(logs / compared)
    }'
}

# The kernel benchmark, whose scale for a GPU is 4, prints names and seconds.
as_figures() {
  awk -v side="$1" '{ print side "\t" (/\t/ ? $0 : $1 "\t" $2 * 1e6 "\tus") }'
}

run_benchmarks() {
  cd "$work/benches"
  for program in */*.hipze; do
    nvcc -O3 -arch=native -std=c++17 -x cu -I gpu/cuda "${program%.hipze}.hip" -o "${program%.hipze}.cuda" &
  done
  wait
  for program in */*.hipze; do
    : > "$work/figures"
    for _ in $(seq "${ROUNDS:-3}"); do
      for side in hipze cuda; do
        timeout 100 "${program%.hipze}.$side" 4 | as_figures "$side" >> "$work/figures" ||
          failed+=("${program%.hipze}.$side")
      done
    done
    cat "$work/figures" >> "$logs/figures.tsv"
    compare < "$work/figures" | tee -a "$logs/benchmarks.md"
  done
}

[ $# -gt 0 ] || set -- tests benchmarks
for part in "$@"; do
  [[ $part =~ ^(tests|benchmarks)$ ]] || { echo "usage: $0 [tests] [benchmarks]" >&2; exit 2; }
done
unpack
nvidia-smi --query-gpu=name,driver_version --format=csv,noheader
for part in "$@"; do "run_$part"; done
[ ${#failed[@]} -eq 0 ] || { printf 'Failed: %s\n' "${failed[@]}"; exit 1; }
