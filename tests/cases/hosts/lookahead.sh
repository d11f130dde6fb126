#!/bin/bash
# Reading summaries ahead changes no byte, whether or not the link takes all that it was offered.
# matrix: full thin gold bfd
source "$TESTS/prelude.sh"

write_parts
# Enough bitcode for a thread, early enough for it to have the rest.
{ printf 'const char padding[] = "' && head -c 300000 /dev/zero | tr '\0' x && echo '";'; } > first.c
echo 'int part1(int n) { return 100; } int spare(void) { return 1; }' > spare.c
$CC -O2 -c $LTO ./*.c
$AR rc libparts.a part?.o spare.o
lines=('first.o main.o part?.o' 'first.o main.o libparts.a')
[[ $LINKER != gold ]] || lines+=('first.o main.o -Wl,--start-lib part?.o spare.o -Wl,--end-lib')
for line in "${lines[@]}"; do
  $LINK $line $(opt jobs=2) -o ahead
  $LINK $line $(opt jobs=1) -o plain
  cmp ahead plain
  prints 21 ./ahead
done
