# Builds project/ with CMake in each way, given only the prefix's bin on PATH. All paths have a space.
set -eu
cp -au "$1/." "moved prefix"
cp -a "$(dirname "$0")/project/." "my project"
PATH="$PWD/moved prefix/bin:$PATH"
# As mpicxx is.
printf '#!/bin/sh\nexec amdclang++ "$@"\n' > "moved prefix/bin/wrapper"
chmod +x "moved prefix/bin/wrapper"
for way in language package module; do
  compiler=$([ $way = package ] && echo wrapper || echo g++)
  CXX=$compiler cmake -S "my project" -B "by $way" -G Ninja -DWAY=$way
  cmake --build "by $way"
  ldd "by $way/program" | grep "moved prefix/.*libamdhip64"
  "by $way/program"
done
cmake -S "my project" -B "by package" -DGPU_TARGETS="gfx90a;gfx942"
cmake --build "by package"
"by package/program"
