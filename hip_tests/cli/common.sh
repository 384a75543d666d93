# Gives each script a folder of its own to work in, and a way to check a command's status and output.
set -euo pipefail
hipze=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# expect STATUS PATTERN COMMAND...
expect() {
  local status=0 output
  output=$("${@:3}" 2>&1) || status=$?
  if [[ $status != "$1" ]] || ! grep -qE -- "$2" <<< "$output"; then
    printf '%s\nexpected status %s and /%s/, got status %s and:\n%s\n' "${*:3}" "$1" "$2" "$status" "$output"
    exit 1
  fi
}
