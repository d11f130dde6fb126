#!/bin/bash
# If asm adds debug info that Ingot cannot merge, the link warns and keeps the partitions' valid units.
# matrix: split
source "$TESTS/prelude.sh"

# Unmerged units have other debug sections than an unsplit link has.
export DIFFERENTIAL=

write_parts
cat part?.c > parts.c
echo 'asm(".pushsection .debug_types, \"\", @progbits; .popsection");' >> parts.c
$CC -O2 -g -c $LTO main.c parts.c
link_split $LINK main.o parts.o -o prog
grep 'warning: .*cannot merge the debug info.*type units.*-plugin-opt=no-split' summary
prints 21 ./prog
llvm-dwarfdump --verify --quiet prog
$LINK main.o parts.o -Wl,--fatal-warnings $(opt split-size=100000) -o prog
