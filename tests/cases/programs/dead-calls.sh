#!/bin/bash
# Code that would fail the link is gone with its dead function, however late that is found to be dead.
# matrix: all
source "$TESTS/prelude.sh"

echo 'void put(int *place, int value) { *place = value; }' > put.c
cat > main.c <<'SOURCE'
#include <stdio.h>
void put(int *, int);
FORBIDDEN
volatile int sink;
int cell;
__attribute__((noinline)) static void doomed(void) { forbidden(); sink = 1; }
int main(int n, char **v) {
  // Only the passes after the inliner see through this.
  if (n & 1) { sink = 2; put(&cell, 0); } else put(&cell, 1);
  int table[8], sum = 0;
  for (int i = 0; i < 8; i++) put(&table[i], cell > 1);
  for (int i = 0; i < 8; i++) sum += table[i];
  if (sum) doomed();
  printf("%d\n", &cell != v[0] + n);
}
SOURCE
$CC -O2 -w -fPIC -fno-semantic-interposition -c $LTO put.c main.c -DFORBIDDEN='void forbidden(void);'
$LINK main.o put.o -o prog
prints 1 ./prog
$LINK -shared main.o put.o -o library.so
omits forbidden nm -D library.so

echo 'void native(void) {}' | $CC -c -xc - -o native.o
inline='static inline __attribute__((always_inline)) void forbidden(void)'
for definition in '__attribute__((error("no"))) void forbidden(void) asm("native");' \
  '__attribute__((warning("no"))) void forbidden(void) asm("native");' \
  '__attribute__((visibility("hidden"))) void forbidden(void) asm("getpid");' \
  "extern volatile int absent; $inline { absent = 1; }" "$inline { asm(\".error\"); }"; do
  $CC -O2 -w -c $LTO main.c -DFORBIDDEN="$definition"
  $LINK main.o put.o native.o -Wl,--fatal-warnings -o prog
  prints 1 ./prog
done

# What a library defines is not missing, so each partition is still optimised by itself.
cat > whole.c <<'SOURCE'
#include <math.h>
#include <stdio.h>
__attribute__((weak)) void optional(void);
__attribute__((noinline)) double wave(double x) { return sin(x); }
int main(int n, char **v) { if (optional) optional(); printf("%.1f\n", wave(n)); }
SOURCE
$CC -O2 -fPIC -c $LTO whole.c
for kind in -pie -shared -static; do
  rm -f ./*.opt.bc
  $LINK $kind whole.o -Wl,--as-needed -lm $(opt split-size=1 save-temps) -o whole
  (($(compgen -G '*.opt.bc' | wc -l) >= 2))
done
