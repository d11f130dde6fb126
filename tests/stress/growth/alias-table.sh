#!/bin/bash
# Link time is linear in the number of aliases that one table lists.
# matrix: full thin
source "$TESTS/prelude.sh"

print_padding_functions padding > padding.h
{
  echo '#include "padding.h"'
  echo 'void default_handler(void) {}'
  printf 'void handler_%d(void) __attribute__((weak, alias("default_handler")));\n' {1..30000}
  echo "void (*const handlers[])(void) = { $(printf 'handler_%d, ' {1..30000}) };"
} > library.c
$CC -O2 -fPIC -c $LTO library.c
# A linear link takes under 2 s of CPU time.
(ulimit -t 5; link_split $LINK -shared library.o -o library.so)
