# Builds project/Makefile with the prefix's bin on PATH.
set -eu
project=$(dirname "$0")/project
mkdir -p make
PATH=$1/bin:$PATH make -C make -f "$project/Makefile" VPATH="$project"
