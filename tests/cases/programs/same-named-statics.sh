#!/bin/bash
# Statics that share a name with each other, with a global and with a libc function stay separate.
# matrix: all
source "$TESTS/prelude.sh"

cat > unit.c <<'EOF'
static int counter = START;
__attribute__((noinline)) static int step(int n) { static int calls; return counter += n + calls++; }
__attribute__((noinline)) static int rand(void) { return counter; }
int ENTRY(int n) { step(n); return rand(); }
EOF
cat > native.c <<'EOF'
int counter = 9000;
int step(int n) { return counter += n; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
int left(int), right(int), third(int), step(int);
int main(int argc, char **argv) {
  for (int i = argc; i <= 2; i++) {
    int l = left(i), r = right(i), t = third(i);
    printf("%d %d %d %d\n", l, r, t, step(i));
  }
  srand(5);
  int first = rand();
  srand(6);
  printf("%d\n", first != rand());
}
EOF
mkdir left right third
start=100
for name in left right third; do
  cp unit.c $name/
  # Each copy is compiled under the same source name, so the modules have equal identifiers.
  (cd $name && $CC -O2 -c $LTO -fno-builtin -DENTRY=$name -DSTART=$start unit.c)
  start=$((start + 100))
done
$CC -O2 -c $LTO main.c
$CC -O2 -c native.c
$LINK main.o left/unit.o right/unit.o third/unit.o native.o -o prog
./prog > got
printf '%s\n' '101 201 301 9001' '104 204 304 9003' 1 | diff - got
