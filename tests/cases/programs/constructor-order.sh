#!/bin/bash
# Constructors run once each, by priority and then in link order; destructors run in reverse.
# matrix: all
source "$TESTS/prelude.sh"

cat > unit.c <<'EOF'
#include <stdio.h>
__attribute__((constructor)) static void first(void) { printf("%s1 ", NAME); }
__attribute__((constructor)) static void second(void) { printf("%s2 ", NAME); }
__attribute__((constructor(PRIORITY))) static void early(void) { printf("%s@%d ", NAME, PRIORITY); }
__attribute__((destructor)) static void last(void) { printf(" ~%s", NAME); }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
__attribute__((destructor(101))) static void end_line(void) { printf("\n"); }
int main(void) { printf("main"); }
EOF
$CC -O2 -c $LTO main.c
$CC -O2 -c $LTO -DNAME='"z"' -DPRIORITY=1000 unit.c -o z.o
$CC -O2 -c $LTO -DNAME='"a"' -DPRIORITY=200 unit.c -o a.o
$CC -O2 -c $LTO -DNAME='"m"' -DPRIORITY=500 unit.c -o m.o
$CC -O2 -c -DNAME='"n"' -DPRIORITY=300 unit.c -o native.o
$LINK native.o main.o z.o a.o m.o -o prog
./prog > got
echo 'a@200 n@300 m@500 z@1000 n1 n2 z1 z2 a1 a2 m1 m2 main ~m ~a ~z ~n' | diff - got
