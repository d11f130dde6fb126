#!/bin/bash
# With a cache directory, each edit (inlined body, constant, data initialiser, revert) shows in the relinked program.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > rate.c <<'EOF'
const int offset = OFFSET;
volatile int table[3] = {1, 2, LAST};
int rate(int n) { return n * FACTOR; }
EOF
cat > report.c <<'EOF'
extern const int offset;
extern volatile int table[3];
int rate(int);
__attribute__((noinline)) int report(int n) { return rate(n) + offset + table[2]; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int report(int);
int main(int argc, char **argv) { printf("%d\n", report(argc)); }
EOF
$CC -O2 -c $LTO report.c main.c
relink() {
  $CC -O2 -c $LTO -DFACTOR=$1 -DOFFSET=$2 -DLAST=$3 rate.c
  # Only the contents tell one version of the object from the next.
  touch -r main.c rate.o
  $LINK main.o report.o rate.o -Wl,-plugin-opt=cache-dir=cache -o prog
  ./prog >> got
}
relink 3 10 100
relink 3 10 100
relink 5 10 100
relink 5 20 100
relink 5 20 200
relink 3 10 100
printf '%s\n' 113 113 115 125 225 113 | diff - got
