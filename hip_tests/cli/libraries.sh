# The libraries around the runtime, and what `hipze info` and `hipze inspect` say about a program's libraries.
here=$(realpath "$(dirname "$0")")
source "$here/common.sh"
prefix=$(dirname "$(dirname "$hipze")")

cc -D__HIP_PLATFORM_AMD__ "-I$prefix/include" "$here/companions.c" "-L$prefix/lib" -o companions \
  -lamdhip64 -lhsa-runtime64 -lrocm_smi64 -lrccl -lroctracer64
with_visible() {
  env -u HIPZE_DRIVER_LIKE HIPZE_DEVICE=cpu HIPZE_CPU_DEVICES=2 HIPZE_ARCH=gfx90a "HIP_VISIBLE_DEVICES=$1" \
    "$hipze" run ./companions 2>said || { cat said >&2; exit 1; }
}
# It prints HSA's UUID of the second device, which chooses that device too.
uuid=$(with_visible 1)
with_visible "$uuid" >/dev/null
for refused in hsa_queue_create rsmi_dev_temp_metric_get 'a communicator of 2 ranks' ncclSend roctracer_enable_domain_activity; do
  expect 0 '^1$' grep -c "^hipze: $refused is not supported: " said
done
expect 0 '^Refused if it calls them: hsa_queue_create, ncclSend, roctracer_enable_domain_activity, rsmi_dev_temp' \
  "$hipze" inspect companions

# A program that reaches HIP only through a library of a library.
echo 'int hipInit(int), hipProfilerStart(void); int inner(void) { return hipInit(0) + hipProfilerStart(); }' >inner.c
echo 'int inner(void); int outer(void) { return inner(); }' >outer.c
echo 'int outer(void); int main(void) { return outer(); }' >main.c
cc -shared -fPIC inner.c "-L$prefix/lib" -lamdhip64 -Wl,-soname,librocfft.so.99 -o librocfft.so.99
cc -shared -fPIC outer.c librocfft.so.99 "-Wl,-rpath,$work" -o libouter.so
cc main.c -L. -louter "-Wl,-rpath,$work,-rpath-link,$prefix/lib" -o program
expect 0 "^Library $work/librocfft.so.99: 0 kernels" "$hipze" inspect program
expect 0 '^Refused if it calls them: hipProfilerStart$' "$hipze" inspect program
expect 0 "^  rocFFT +$work/librocfft.so.99" env "LD_LIBRARY_PATH=$work" "$hipze" info

echo 'int hipInvented(void), hipInit(int); int inner(void) { return hipInvented() + hipInit(0); }' >inner.c
cc -shared -fPIC inner.c "-L$prefix/lib" -lamdhip64 -o librocfft.so.99
expect 1 '^It will not run: in librocfft.so.99, hipze lacks hipInvented' "$hipze" inspect program
rm librocfft.so.99
expect 1 '^It will not run: librocfft.so.99 is not found; .*librocfft-dev' "$hipze" inspect program
