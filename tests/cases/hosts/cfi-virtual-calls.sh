#!/bin/bash
# In a PIE, CFI's tables let a well-typed virtual call through and trap an ill-typed one.
# matrix: thin gold bfd mold default split latest
source "$TESTS/prelude.sh"

cat > shapes.h <<'EOF'
struct Shape { virtual int sides(); };
struct Named { virtual int letters(); virtual int words(); };
void *make(int kind);
EOF
cat > shapes.cpp <<'EOF'
#include "shapes.h"
int Shape::sides() { return 0; }
int Named::letters() { return 7; }
int Named::words() { return 1; }
template <int N> struct Polygon : Shape { int sides() override { return N; } };
template <int N> struct Label : Shape, Named { int sides() override { return N; } virtual void more() {} };
void *make(int kind) {
  void *volatile all[] = {new Polygon<3>, new Label<4>, new Polygon<5>, new Label<6>, new Named};
  return all[kind];
}
EOF
cat > main.cpp <<'EOF'
#include "shapes.h"
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
int main() {
  signal(SIGILL, [](int) { puts("trap"), fflush(stdout), _exit(0); });
  for (int kind = 0; kind < 5; kind++) printf("%d ", static_cast<Shape *>(make(kind))->sides());
}
EOF
$CXX -O2 -c $LTO -fPIE -fvisibility=hidden -fsanitize=cfi-vcall main.cpp shapes.cpp
$LINKXX -pie main.o shapes.o -o prog
prints '3 4 5 6 trap' ./prog
