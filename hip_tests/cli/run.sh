# A program that finds another libamdhip64 by itself must get hipze's under `hipze run`, however it looks for it.
source "$(dirname "$0")/common.sh"
unset LD_LIBRARY_PATH

echo 'int hipRuntimeGetVersion(int* version) { *version = 0; return 0; }' > other.c
cat > program.c <<'END'
#include <dlfcn.h>
#include <stdio.h>
int hipRuntimeGetVersion(int*) __attribute__((weak));
int main(int argc, char** argv) {
  int (*get)(int*) = argc > 1 ? dlsym(dlopen(argv[1], RTLD_NOW), "hipRuntimeGetVersion") : hipRuntimeGetVersion, version;
  if (get(&version) == 0) printf("version %d\n", version / 10000000);
}
END
cc program.c -o opener -ldl
for major in 5 6 7; do
  library=$work/libamdhip64.so.$major
  cc -shared -fPIC other.c "-Wl,-soname,libamdhip64.so.$major" -o "$library"
  cp "$library" "$library.2.12345"
  cc program.c "-Wl,--no-as-needed,--disable-new-dtags,-rpath,$work" "$library" -o linked -ldl
  expect 0 '^version 0$' ./linked
  expect 0 "^version $major$" "$hipze" run ./linked
  expect 0 '^version 0$' ./opener "$library.2.12345"
  expect 0 "^version $major$" "$hipze" run ./opener "$library.2.12345"
done

expect 7 '^cpu --help a b$' "$hipze" run --device cpu sh -c 'echo "$HIPZE_DEVICE $1 $2"; exit 7' sh --help 'a b'
expect 127 'did you mean ./linked' "$hipze" run linked
expect 126 'cannot run ./other.c' "$hipze" run ./other.c
