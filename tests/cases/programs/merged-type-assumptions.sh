#!/bin/bash
# Assumptions about types stay true when the optimiser merges them in a partition without the vtables.
# matrix: default split
source "$TESTS/prelude.sh"

cat > main.cpp <<'EOF'
#include <cstdio>
struct A { virtual int f() { return 1; } };
struct A2 : A { int f() override { return 2; } };
struct B { virtual int f() { return 3; } };
struct B2 : B { int f() override { return 4; } };
__attribute__((noinline)) A *make_a(int n) { return n > 1 ? new A : new A2; }
__attribute__((noinline)) B *make_b(int n) { return n > 1 ? new B : new B2; }
__attribute__((noinline)) int either(bool first, A *a, B *b) { return first ? a->f() : b->f(); }
int main(int argc, char **) {
  A *a = make_a(argc);
  B *b = make_b(argc);
  printf("%d %d\n", either(argc == 1, a, b), either(argc != 1, a, b));
}
EOF
$LINKXX -fwhole-program-vtables -fvisibility=hidden main.cpp -o prog
prints '2 4' ./prog
# Compiled without optimisation, the two calls first meet after the split.
$CXX -O2 -Xclang -disable-llvm-passes -c $LTO -fwhole-program-vtables -fvisibility=hidden main.cpp
# A partition drops type assumptions earlier, so its code may differ.
DIFFERENTIAL='' $LINKXX main.o -o prog
prints '2 4' ./prog
