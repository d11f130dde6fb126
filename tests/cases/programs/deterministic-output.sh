#!/bin/bash
# The output is byte-identical for any jobs= value, with no cache, a cold cache and a warm cache.
# matrix: all
source "$TESTS/prelude.sh"

cat > unit.c <<'EOF'
static volatile int state = SEED;
__attribute__((noinline)) static int mix(int n) { return state = state * 31 + n; }
__attribute__((noinline)) static const char *label(int n) { return n & 1 ? "odd" : "even"; }
int ENTRY(int n) { return mix(n) + label(state)[0]; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int unit1(int), unit2(int), unit3(int), unit4(int);
int main(int argc, char **argv) { printf("%d %d %d %d\n", unit1(argc), unit2(argc), unit3(argc), unit4(argc)); }
EOF
for n in 1 2 3 4; do $CC -O2 -g -c $LTO -DSEED=$n -DENTRY=unit$n unit.c -o unit$n.o; done
$CC -O2 -g -c $LTO main.c
link() { $LINK main.o unit?.o "$@" -o prog; }
link -Wl,-plugin-opt=jobs=1
./prog > got
echo '133 174 195 236' | diff - got
mv prog reference
for option in jobs=1 jobs=2 jobs=4 cache-dir=cache cache-dir=cache; do
  echo "$option"
  link -Wl,-plugin-opt=$option
  cmp reference prog
done
