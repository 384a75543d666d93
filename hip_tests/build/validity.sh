# Every module in the suite's objects passes spirv-val, but for those that read a clock: Debian's validator takes that
# capability for a sign of a graphics shader.
set -eu
count=0
for object in $(find .. -name '*.hip.o' -path '*/CMakeFiles/*.dir/*' ! -path '*/by *'); do
  objcopy -O binary --only-section=.hip_fatbin "$object" bundle
  target=$(clang-offload-bundler-22 --list --type=o --input=bundle | grep spirv64) || continue
  clang-offload-bundler-22 --unbundle --type=o --targets="$target" --input=bundle --output=module.spv
  grep -q SPV_KHR_shader_clock module.spv && continue
  spirv-val --target-env spv1.4 module.spv || { echo "in $object"; exit 1; }
  count=$((count + 1))
done
echo "$count modules are valid"
[ $count -ge 10 ]
