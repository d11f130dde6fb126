#!/bin/bash
# With more objects than descriptors to hold them, the link works, and leaves nothing even if it fails.
# matrix: gold bfd mold
source "$TESTS/prelude.sh"

for n in {1..60}; do echo "__attribute__((noinline)) int f$n(volatile int n) { return n + $n; }"; done > main.c
echo "int printf(const char *, ...); int main(void) { printf(\"%d\n\", $(printf 'f%d(0) + ' {1..60}) 0); }" >> main.c
echo 'void absent(void); __attribute__((constructor)) static void call(void) { absent(); }' > broken.c
$CC -O2 -c $LTO main.c broken.c
$LINK main.o $(opt lto-partitions=60) -o roomy
ulimit -n 100
$LINK main.o $(opt lto-partitions=60) -o prog
prints 1830 ./prog
cmp roomy prog
fails_with 'undefined.*absent' $LINK main.o broken.o $(opt lto-partitions=60) -o broken
[[ ! -e broken ]]
