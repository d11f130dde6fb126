#!/bin/bash
# Under gold --threads, constructors keep the order of the command line on every link.
# matrix: full thin
source "$TESTS/prelude.sh"

objects=()
for n in 5 2 7 1 8 3 6 4; do
  echo "int printf(const char *, ...); __attribute__((constructor)) static void say(void) { printf(\"$n\"); }" > $n.c
  objects+=("$n.o")
done
echo 'int main(void) {}' > main.c
$CC -O2 -c $LTO ./*.c
for flags in --thread-count=4 --thread-count=8,--no-keep-files-mapped --thread-count=3,--no-map-whole-files; do
  $LINK -Wl,--threads,$flags main.o "${objects[@]}" -o prog
  prints 52718364 ./prog
done
$LINK main.o 5.o -Wl,--start-lib 2.o 7.o -Wl,--end-lib 1.o -o prog
prints 51 ./prog
