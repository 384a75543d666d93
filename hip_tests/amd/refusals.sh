# Machine code that cannot run is refused with its cause, by the runtime and by the tools. Takes the path of hipze.
hipze=$1

# expect STATUS "WORDS..." PATTERN...
expect() {
  output=$("$hipze" $2 2>&1)
  status=$?
  [ "$status" = "$1" ] || { echo "hipze $2 ended with $status: $output"; exit 1; }
  shift 2
  for pattern; do
    echo "$output" | grep -q -- "$pattern" || { echo "no '$pattern' in: $output"; exit 1; }
  done
}

expect 0 "run ./amd.too_old" "plain hipErrorNoBinaryForGpu" "gfx701, gfx803.*--offload-arch=gfx1030"
expect 1 "inspect amd.too_old" "Targets: gfx701, gfx803" "will not run.*--offload-arch=gfx1030"
expect 0 "run ./amd.untranslatable" "plain hipSuccess" "halting hipErrorInvalidImage" "_Z7haltingv.*s_sethalt.* at 0x"
expect 0 "inspect amd.untranslatable" "Targets: gfx1030" "Kernels: 2" "libamdhip64.so.5: .*hipMalloc" "It will run if"
expect 1 "compile amd.untranslatable" "1 of 2 kernels are ready" "_Z7haltingv.*s_sethalt"
expect 0 "compile --portable amd.language" "kernels are ready"
expect 1 "inspect /bin/sh" "will not run: it has no kernels"
expect 1 "inspect $0" "is not a compiled program"
expect 1 "compile no-such-file" "cannot read no-such-file"
