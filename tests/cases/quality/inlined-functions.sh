#!/bin/bash
# A function that was expected to be inlined away, and was not, is still simplified in full.
# matrix: thin default split
source "$TESTS/prelude.sh"

echo 'void put(int *place, int value) { *place = value; }' > put.c
cat > main.c <<'EOF'
#include <stdarg.h>
#include <stdio.h>
void put(int *, int);
int cell, table[9];
// No inliner takes a function that reads variable arguments.
int kept(int n, ...) {
  va_list list;
  va_start(list, n);
  int last = va_arg(list, int);
  // Only full simplification sees that this store is dead.
  put(&cell, 12345);
  for (int i = 0; i < n; i++) table[i] = i * last;
  put(&cell, last);
  va_end(list);
  return puts("kept");
}
int main(int n, char **v) { kept(n, n); printf("%d\n", cell + table[n]); }
EOF
$CC -O2 -c $LTO main.c
# An import from OpenMP code changes the importer's pipeline.
for flag in -fno-openmp -fopenmp; do
  $CC -O2 $flag -c $LTO put.c
  rm -f ./*.opt.bc
  $LINK main.o put.o $(opt save-temps) -o prog
  prints $'kept\n1' ./prog
  for module in ./*.opt.bc; do llvm-dis "$module" -o -; done > optimised.ll
  grep 'define.*@kept' optimised.ll
  lacks 12345 optimised.ll
done
