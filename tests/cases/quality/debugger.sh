#!/bin/bash
# After a split, each variable and class is described once, and gdb finds statics, members and inlined frames by name.
# matrix: full thin split
source "$TESTS/prelude.sh"

cat > shape.h <<'EOF'
namespace geometry {
struct Base { int id = 7; virtual int sides() const; };
template <class T> struct Box : Base { T width = 3; struct Corner { T x = 5; } corner; };
}
int measure(const geometry::Box<long> &), tally();
EOF
cat > shape.cc <<'EOF'
#include "shape.h"
static volatile int total = 11;
int geometry::Base::sides() const { return 4; }
static int scaled(int n) {
  total = total + n;
  return n * 2;
}
__attribute__((noinline)) int measure(const geometry::Box<long> &box) {
  static volatile int calls = 20;
  calls = calls + 1;
  return scaled(box.width) + box.sides();
}
__attribute__((noinline)) int tally() { return total; }
EOF
cat > main.cc <<'EOF'
#include "shape.h"
extern "C" int printf(const char *, ...);
geometry::Box<long> box;
int main(int argc, char **) { box.width += argc; int size = measure(box); printf("%d %d\n", size, tally()); }
EOF
$CXX -O2 -g -c $LTO shape.cc main.cc
$LINKXX main.o shape.o -Wl,-u,_Z7measureRKN8geometry3BoxIlEE -o prog
prints '12 15' ./prog
llvm-dwarfdump --verify prog
for variable in total calls; do
  llvm-dwarfdump --name=$variable prog > found
  prints 1 grep -c DW_AT_location found
done
if [[ $MODE == full ]]; then
  llvm-dwarfdump --name=width prog > found
  prints 1 grep -c DW_TAG_member found
fi

holds 'scaled \(.*shape.cc:5' gdb -q -batch -nx -ex 'break scaled' -ex run -ex backtrace -ex 'print total' \
  -ex up -ex 'print calls' -ex 'print box.corner.x + box.id' prog
grep -E '^#1 +measure \(' output
prints "$(printf '%s\n' 11 21 12)" sed -n 's/^.[0-9] = //p' output
