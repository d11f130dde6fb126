#!/bin/bash
# INGOT_OPTIONS holds quoted options that win over the command line, and INGOT_CACHE_DIR yields to both.
# matrix: gold mold
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
INGOT_OPTIONS=" O0	'time-trace=a trace' " $LINK main.o answer.o -o prog
holds 'call.*<answer' code_of main prog
[[ -s 'a trace' ]]
export INGOT_CACHE_DIR=usual
$LINK main.o answer.o $(opt cache-dir=) -o prog
$LINK main.o answer.o $(opt cache-dir=special) -o prog
[[ -d special && ! -e usual ]]
$LINK main.o answer.o -o prog
[[ -d usual ]]
