#!/bin/bash
# With -fwhole-program-vtables, virtual calls reach the right override, also one that only a native object defines.
# matrix: all
source "$TESTS/prelude.sh"

cat > shapes.h <<'EOF'
struct Shape { virtual int sides() const = 0; virtual bool round() const = 0; virtual int area(int) const = 0; };
struct Only { virtual int twice(int) const = 0; };
struct __attribute__((visibility("default"))) Open { virtual int id() const; };
Shape *square(), *circle();
Only *only();
Open *open_base(), *open_native();
EOF
cat > square.cc <<'EOF'
#include "shapes.h"
struct Square : Only, Shape {
  int unit = 2;
  int sides() const override { return 4; }
  bool round() const override { return false; }
  int area(int n) const override { return n * n * unit; }
  int twice(int n) const override { return n * unit; }
};
static Square instance;
Shape *square() { return &instance; }
Only *only() { return &instance; }
int Open::id() const { return 1; }
Open *open_base() { return new Open; }
EOF
cat > circle.cc <<'EOF'
#include "shapes.h"
namespace {
struct Circle : Shape {
  int sides() const override { return 0; }
  bool round() const override { return true; }
  int area(int n) const override { return 3 * n * n; }
};
}
Shape *circle() { return new Circle; }
EOF
cat > native.cc <<'EOF'
#include "shapes.h"
struct Extension : Open { int id() const override { return 2; } };
Open *open_native() { return new Extension; }
EOF
cat > main.cc <<'EOF'
#include "shapes.h"
extern "C" int printf(const char *, ...);
template <class T> T *opaque(T *p) { T *volatile copy = p; return copy; }
int main(int argc, char **) {
  Shape *shapes[] = {opaque(square()), opaque(circle())};
  for (Shape *s : shapes) printf("%d %d %d, ", s->sides(), s->round(), s->area(argc + 4));
  printf("%d %d %d\n", opaque(only())->twice(21), opaque(open_base())->id(), opaque(open_native())->id());
}
EOF
$CXX -O2 -c $LTO -fvisibility=hidden -fwhole-program-vtables square.cc circle.cc main.cc
$CXX -O2 -c native.cc
$LINKXX -fwhole-program-vtables main.o square.o circle.o native.o -o prog
./prog > got
echo '4 0 50, 0 1 75, 42 1 2' | diff - got
