# Builds project/Makefile with the prefix's bin on PATH, and links a library of another release.
set -eu
project=$(dirname "$0")/project
mkdir -p make
PATH=$1/bin:$PATH make -C make -f "$project/Makefile" VPATH="$project"

# A library for HIP 5 gets our runtime too, though its own search for that soname would not find ours.
cd make
echo 'int hipFree(void*); int release(void) { return hipFree(0); }' | cc -shared -fPIC -xc - -xnone "$1/lib/libamdhip64.so.5" -o libold.so
echo 'int release(void); int main(void) { return release(); }' > old.c
"$1/bin/hipcc" old.c -L. -lold -Wl,-rpath,"$PWD" -o old
ldd old | grep -F "libamdhip64.so.5 => $(realpath "$1")/"
./old
