#!/bin/bash
# A link works with more inputs than the hard limit on file descriptors, native or bitcode.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

write_program
echo '__attribute__((used)) static int counter = 1;' > extra.c
$CC -O2 -c $LTO main.c answer.c extra.c
$CC -O2 -c extra.c -o native.o
for index in {1..80}; do
  cp native.o native-$index.o
  cp extra.o bitcode-$index.o
done
prlimit --nofile=64:64 $LINK main.o answer.o bitcode-*.o $(opt split-size=1) -o prog
check_program prog

# gold closes descriptors only when it has none left, so some input count leaves none for LTO.
[[ $MODE-$LINKER == full-gold ]] || exit 0
natives=(native-*.o)
for count in {42..58}; do
  # The reference links would triple the time of this loop.
  DIFFERENTIAL='' prlimit --nofile=64:64 $LINK "${natives[@]::count}" main.o answer.o -o prog
  prints 42 ./prog
done
