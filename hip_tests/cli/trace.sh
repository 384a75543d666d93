source "$(dirname "$0")/common.sh"
traced=$2

holds() {
  local definitions='.traceEvents as $all
    | def slices($name): [$all[] | select(.ph == "X" and .name == $name)];
    def at($event): first($all[] | select(.ph == "X" and .tid == $event.tid and .ts == $event.ts)).name;
    def lane($name): slices($name)[0].tid as $tid | first($all[] | select(.name == "thread_name" and .tid == $tid)).args.name;'
  jq -e "$definitions [$1] | all" out.json > /dev/null || { echo "the trace does not hold: $1"; jq -c "$definitions [$1]" out.json; exit 1; }
}

expect 0 ' 15 .* replayed$' "$hipze" run --trace out.json --summary "$traced"
holds '(slices("second") | length == 2 and all(.args.state == null)),
  (slices("hipSetDevice") | length == 20000),
  lane("void first<int>(int*)") == "device 0, stream 1", lane("second") == "device 0, default stream",
  lane("third") == "device 0, stream 2", lane("copy device to host") == "device 0, default stream",
  ([$all[] | select(.cat == "dependency")] | group_by(.id) | map(map(at(.)))
    | contains([["void first<int>(int*)", "second"], ["second", "third"]])),
  ([$all[] | select(.cat == "submission")] | group_by(.id)[:8] | map(map(at(.))) | contains([["hipMemset", "fill"]])),
  (slices("a \"quoted\" \\ name,\nμ \ufffd") | length == 1),
  ([$all[] | select(.name == "overlapping").ph] == ["b", "e"]),
  slices("hipFree")[0].args.result == "hipErrorInvalidValue",
  (slices("hipMalloc")[0].args.arguments | test("size=4"))'
# The device's times lie on the host's axis, in the order that the markers give.
holds 'first($all[] | select(.name == "release")).ts as $release | slices("until_set")[0] as $held
  | $held.ts < $release - 40000, $held.ts + $held.dur > $release - 1000,
  slices("second")[0].ts > $release - 1000, slices("third")[0].ts >= slices("second")[0].ts,
  slices("third")[0].ts < (slices("hipDeviceSynchronize")[-1] | .ts + .dur + 1000)'

expect 137 ' 1  until_set$' "$hipze" run --trace out.json --summary "$traced" killed
holds 'slices("until_set")[0].args.state == "not seen to end", (slices("hipLaunchKernel") | length == 4)'
expect 7 ' 30 .* replayed$' "$hipze" run --summary sh -c '"$0" && "$0"; exit 7' "$traced"
expect 143 'ended with signal' "$hipze" run --summary sh -c 'kill $PPID; exec sleep 100'
expect 0 'made no HIP call' "$hipze" run --trace out.json true
holds '$all == []'
expect 127 'cannot run' "$hipze" run --trace out.json ./missing
holds '$all == []'
expect 1 'cannot write no/out.json' "$hipze" run --trace no/out.json "$traced"

expect 0 'TRACE\] hipMalloc\(size=4\)' env AMD_LOG_LEVEL=3 "$traced"
expect 0 'WARN\] hipFree\(.*\) gave hipErrorInvalidValue' env HIPZE_LOG=warn "$traced"
