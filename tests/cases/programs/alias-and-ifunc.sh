#!/bin/bash
# Aliases share the address of their target, and global and static ifuncs resolve when used from other files.
# matrix: all
source "$TESTS/prelude.sh"

cat > impl.c <<'EOF'
int bias(void);
static int cell = 5;
extern int cell_name __attribute__((alias("cell")));
__attribute__((noinline)) static int bump(int n) { return cell += n; }
int bump_a(int) __attribute__((alias("bump")));
int bump_b(int) __attribute__((weak, alias("bump")));

static int triple(int n) { return 3 * n + bias(); }
static void *pick_triple(void) { return triple; }
int scale(int) __attribute__((ifunc("pick_triple")));

__attribute__((target_clones("sse4.2", "default"))) static int clones(int n) { return n + bias(); }
int through_clones(int n) { return clones(n); }
EOF
cat > bias.c <<'EOF'
volatile int bias_value = 100;
__attribute__((noinline)) int bias(void) { return bias_value; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
extern int cell_name;
int bump_a(int), bump_b(int), scale(int), through_clones(int);
int (*volatile table[])(int) = {bump_a, bump_b, scale};
int main(int argc, char **argv) {
  bump_a(argc);
  bump_b(10);
  printf("%d %d %d %d %d\n", *(volatile int *)&cell_name, table[0] == table[1], scale(argc),
         table[2](2), through_clones(argc + 6));
}
EOF
$CC -O2 -c $LTO impl.c bias.c main.c
$LINK main.o impl.o bias.o -o prog
./prog > got
echo '16 1 103 106 107' | diff - got
