#!/bin/bash
# Two .symver versions of one function are both exported under a version script, and callers bind to the right one.
# matrix: all latest
source "$TESTS/prelude.sh"

cat > old.c <<'EOF'
int base(void);
int measure_old(void) { return base() + 1; }
__asm__(".symver measure_old, measure@GAUGE_1");
EOF
cat > new.c <<'EOF'
volatile int base_value = 10;
__attribute__((noinline)) int base(void) { return base_value; }
int measure_new(void) { return base() + 2; }
__asm__(".symver measure_new, measure@@GAUGE_2");
EOF
cat > gauge.map <<'EOF'
GAUGE_1 { global: measure; local: measure_*; base*; };
GAUGE_2 { } GAUGE_1;
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int measure(void), pinned(void);
__asm__(".symver pinned, measure@GAUGE_1");
int main(void) { printf("%d %d\n", pinned(), measure()); }
EOF
$CC -O2 -c $LTO -fPIC old.c new.c
$CC -O2 -c main.c
$LINK -shared old.o new.o -Wl,--version-script=gauge.map -o libgauge.so
llvm-nm -D --defined-only -j libgauge.so | grep -E 'measure|base' | sort > exports
printf '%s\n' measure@@GAUGE_2 measure@GAUGE_1 | diff - exports
$CC -fuse-ld=ingot-$LINKER main.o ./libgauge.so -o prog
./prog > got
echo '11 12' | diff - got
