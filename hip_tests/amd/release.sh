# A lost release rarely shows in results, so this reads the translation. Takes the runtime and the program.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
HIPZE_CACHE_DIR="$work/cache" HIPZE_DUMP="$work" LD_PRELOAD=$1 "$2"
grep -q '^  fence acq_rel$' "$work"/*-finish.ll || { echo "the kernel has no fence for the whole device"; exit 1; }
