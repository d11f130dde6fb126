#!/bin/bash
# The optimiser creates no call to a library name that a function of another type has.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

print_padding_functions padding > padding.h
cat > main.c <<'EOC'
#include <stdlib.h>
#include <string.h>
// ISO C does not reserve this name. LLVM turns `memcmp(...) == 0` into a call to the library's `bcmp`.
int bcmp(const void *left, const void *right) { return *(const char *)left - *(const char *)right; }
int get_length(int);
__attribute__((noinline)) void sort_bytes(char *bytes, int count) { qsort(bytes, count, 1, bcmp); }
#include "padding.h"
__attribute__((noinline)) int is_equal(const char *left, const char *right, int length) {
  return memcmp(left, right, get_length(length)) == 0;
}
int main(int argc, char **argv) {
  static char left[] = "abc", right[] = "abd";
  sort_bytes(left, argc);
  return is_equal(left, right, argc + 2);
}
EOC
echo 'int get_length(int length) { return length; }' > length.c
$CC -std=c17 -O2 -c $LTO main.c length.c
link_split $LINK main.o length.o -o prog
./prog
