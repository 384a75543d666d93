# A lost order rarely shows in results, so this reads the translation. Takes the runtime and the program.
set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
HIPZE_CACHE_DIR="$work/cache" HIPZE_DUMP="$work" LD_PRELOAD=$1 "$2"
translation() { cat "$(grep -l "^define.*$1" "$work"/*-finish.ll)"; }
translation publish | grep -q '^  fence acq_rel$' || { echo "the release has no fence for the whole device"; exit 1; }
translation store_then_load | sed '/load volatile/q' | grep -q '^  fence seq_cst$' ||
  { echo "the load may pass the store"; exit 1; }
