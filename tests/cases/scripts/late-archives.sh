#!/bin/bash
# A late reference finds a bitcode archive beside a script, through SEARCH_DIR, and under mold -C.
# matrix: gold bfd mold latest
source "$TESTS/prelude.sh"

write_division_program
$CC -O2 -c $LTO divide.c main.c
mkdir runtime
$AR rcs runtime/libdivide.a divide.o

if [[ $LINKER == mold ]]; then
  cp main.o runtime
  $LINK -Wl,-C,runtime -L. main.o -ldivide -o "$PWD/prog"
else
  echo 'GROUP(libdivide.a)' > runtime/group.ld
  $LINK main.o runtime/group.ld -o prog
  prints 77 ./prog
  echo 'SEARCH_DIR("runtime")' > search.ld
  if [[ $LINKER == gold ]]; then script=-Tsearch.ld; else script=search.ld; fi
  $LINK $script main.o -ldivide -o prog
fi
prints 77 ./prog
