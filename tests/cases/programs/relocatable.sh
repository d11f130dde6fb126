#!/bin/bash
# Two -r outputs keep their global and hidden symbols, and their same-named statics do not clash in the final link.
# matrix: all latest
source "$TESTS/prelude.sh"

cat > part.c <<'EOF'
#define JOIN2(a, b) a##b
#define JOIN(a, b) JOIN2(a, b)
static volatile int state = SEED;
__attribute__((noinline)) static int advance(int n) { return state += n; }
__attribute__((noinline)) int JOIN(PART, _next)(int n) { return advance(n); }
__attribute__((visibility("hidden"))) int JOIN(PART, _hidden)(void) { return advance(0) + state; }
EOF
cat > extra.c <<'EOF'
int red_next(int), outside(void);
int red_extra(int n) { return red_next(n) + outside(); }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int red_extra(int), blue_next(int), red_hidden(void), blue_hidden(void);
int outside(void) { return 1000; }
int main(void) {
  int red = red_extra(1), blue = blue_next(2);
  printf("%d %d %d %d\n", red, blue, red_hidden(), blue_hidden());
}
EOF
$CC -O2 -c $LTO -DPART=red -DSEED=10 part.c -o red.o
$CC -O2 -c $LTO -DPART=blue -DSEED=20 part.c -o blue.o
$CC -O2 -c $LTO extra.c main.c
# A jump between partitions never has the short form, so sizes may differ.
DIFFERENTIAL='' $LINK -r red.o extra.o -o red-all.o
$LINK -r blue.o -o blue-all.o
llvm-readelf -h red-all.o | grep 'REL (Relocatable file)'
$LINK main.o red-all.o blue-all.o -o prog
./prog > got
echo '1011 22 22 44' | diff - got
