#!/bin/bash
# A wildcard of --dynamic-list finds no symbol that partitions share, which gold would warn about.
source "$TESTS/prelude.sh"

write_parts
echo '{ part*.*; };' > exports
$CC -O2 -c $LTO ./*.c
link_split $LINK ./*.o -Wl,--dynamic-list=exports,--fatal-warnings $(opt split-size=1) -o prog
prints 21 ./prog
