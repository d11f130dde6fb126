#!/bin/bash
# Truncated bitcode gives an ordinary error that names the file: no signal and no output file.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO answer.c main.c
$LINK main.o answer.o -o prog
prints 42 ./prog
size=$(wc -c < answer.o)
for length in 64 $((size / 2 & ~3)) $((size - 41)); do
  head -c $length answer.o > cut-short.o
  fails_with cut-short.o $LINK main.o cut-short.o -o out
  [ ! -e out ]
done
