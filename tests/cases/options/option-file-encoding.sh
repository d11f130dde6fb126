#!/bin/bash
# An option file may start with a byte order mark, as it may for LLVMgold. A missing one is reported as such.
# matrix: thin
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
for encoding in UTF-8 UTF-16LE UTF-16BE; do
  printf '\xef\xbb\xbfsummary\r\n-inline-threshold=500\r\n' | iconv -f UTF-8 -t $encoding > options.txt
  holds 'Cache: not in use' $LINK main.o answer.o $(opt @options.txt) -o prog
done
fails_with "'@absent': cannot read the response file: No such file" $LINK main.o answer.o $(opt @absent) -o prog
