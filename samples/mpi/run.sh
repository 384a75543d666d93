#!/bin/sh
# run.sh MPIRUN PROGRAM: eight ranks on eight CPU devices get the right result, and together compile what one does.
set -eu
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT
# Open MPI must be told that root and a small machine are meant, and that no other machine takes part.
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
export OMPI_MCA_plm=isolated OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader

# The runtime logs its compilations. The driver's each end in a link, which this notes in the same way.
linker=$(command -v ld.bfd || command -v ld.lld-22 || command -v ld.lld || command -v ld)
printf '#!/bin/sh\necho compiling for the CPU >>"$LINKS"\nexec "%s" "$@"\n' "$linker" >"$work/ld.bfd"
chmod +x "$work/ld.bfd"

for ranks in 1 8; do
  output=$work/output$ranks
  "$1" -n $ranks env "PATH=$work:$PATH" "LINKS=$work/links$ranks" "HIPZE_CACHE_DIR=$work/cache$ranks" HIPZE_LOG=info \
    HIPZE_DEVICE=cpu HIPZE_CPU_DEVICES=$ranks "$2" >"$output" 2>&1 || { cat "$output"; exit 1; }
  grep correct "$output"
  cat "$work/links$ranks" >>"$output"
done
alone=$(grep -c compiling "$work/output1") together=$(grep -c compiling "$work/output8")
echo "The compiler ran $alone times for one rank, and $together times for eight."
[ "$together" = "$alone" ]
