source=$(realpath "$(dirname "$0")/checked.hip")
source "$(dirname "$0")/common.sh"
checked=$2

# reports MISTAKE DEED MARK WHERE: the report names the line that has this comment.
reports() {
  local line=$(grep -n "// $3\$" "$source" | cut -d: -f1)
  expect 1 "bad $2 of 4 bytes in kernel .* on [^ ]*checked.hip:$line .*$4" \
    bash -c 'set -o pipefail; "$@" 2>&1 | tr "\n" " "' bash "$hipze" run --check "$checked" "$1"
}

expect 0 '^sound 0$' "$hipze" run --check "$checked" none
expect 0 'found no bad access' "$hipze" run --check "$checked" none
expect 1 'kernel poke\(int\*, long\)$' "$hipze" run --check "$checked" past
expect 1 'by thread \(5, 1, 0\) of block \(2, 0, 0\)' "$hipze" run --check "$checked" past
reports past write poke '0 bytes past the end of a device allocation of 400 bytes'
reports before write poke '4 bytes before a device allocation of 400 bytes'
reports pool write poke '0 bytes past the end of a device allocation of 400 bytes'
reports pinned write poke '0 bytes past the end of a host allocation of 400 bytes'
reports freed write poke '396 bytes into a device allocation of 400 bytes at .*, which has been freed'
reports freed_in_order write poke 'which has been freed'
reports host write poke 'host memory that was never registered'
reports null write poke 'null pointer'
reports read read peek '0 bytes past the end'
reports atomic 'atomic access' add '0 bytes past the end of a device allocation of 4 bytes'
reports fixed read fixed '0 bytes past the end of a shared array of 256 bytes'
reports dynamic read dynamic '0 bytes past the end of a dynamic shared array of 256 bytes'
reports own read own '0 bytes past the end of a private array of 64 bytes'
expect 1 'by thread \(36, 0, 0\) of block \(1, 0, 0\)' "$hipze" run --check "$checked" read
expect 0 'nothing was checked' "$hipze" run --check true
expect 1 'needs --device cpu' "$hipze" run --check --device gpu true

# Without the check, only unmapped memory is a fault.
expect 0 'illegal access at 0x18c' env HIPZE_DEVICE=cpu "$checked" null

# The lines leave the module valid.
"$(dirname "$hipze")/hipcc" -g -O0 -I"$(dirname "$source")/.." --genco --no-gpu-bundle-output "$source" -o module.spv
spirv-val --target-env spv1.4 module.spv
expect 0 OpLine spirv-dis module.spv
