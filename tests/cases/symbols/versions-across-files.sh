#!/bin/bash
# Bitcode can call a versioned symbol of other bitcode, and pin a version in a shared library.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

cat > gauge.c <<'EOF'
int measure_old(void) { return 1; }
int measure_new(void) { return 2; }
__asm__(".symver measure_old, measure@GAUGE_1\n.symver measure_new, measure@@GAUGE_2");
EOF
echo 'int measure(void); int twice(void) { return 2 * measure(); }' > twice.c
echo 'GAUGE_1 { global: measure; twice; local: measure_*; }; GAUGE_2 { } GAUGE_1;' > gauge.map
cat > main.c <<'EOF'
#include <stdio.h>
int measure(void), pinned(void), twice(void);
__asm__(".symver pinned, measure@GAUGE_1");
int main(void) { printf("%d %d %d\n", pinned(), measure(), twice()); }
EOF
$CC -O2 -c $LTO -fPIC gauge.c twice.c main.c
$AR rcs libgauge.a gauge.o
for gauge in gauge.o libgauge.a; do
  $LINK -shared twice.o $gauge -Wl,--version-script=gauge.map -o libgauge.so
  $LINK main.o ./libgauge.so -o prog
  prints '1 2 4' ./prog
done
