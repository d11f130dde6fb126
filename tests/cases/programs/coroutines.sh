#!/bin/bash
# Coroutines resume, throw and clean up across files, at every level.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > numbers.h <<'EOF'
#include <coroutine>
#include <cstdio>
struct Numbers {
  struct promise_type {
    int value;
    Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int n) { value = n; return {}; }
    void return_void() {}
    void unhandled_exception() { value = -1; }
  };
  std::coroutine_handle<promise_type> handle;
  ~Numbers() { handle.destroy(); }
  int next() { handle.resume(); return handle.promise().value; }
};
Numbers squares(int last);
EOF
cat > squares.cpp <<'EOF'
#include "numbers.h"
Numbers squares(int last) {
  struct Guard { ~Guard() { printf("left "); } } guard;
  for (int n = 1; n <= last; n++) co_yield n * n;
  throw last;
}
EOF
cat > main.cpp <<'EOF'
#include "numbers.h"
static Numbers doubled(int last) { for (Numbers inner = squares(last);;) co_yield inner.next() * 2; }
int main(int argc, char **) {
  Numbers numbers = doubled(argc + 1);
  for (int i = 0; i < 3; i++) printf("%d ", numbers.next());
}
EOF
$CXX -std=c++20 -O2 -c $LTO main.cpp squares.cpp
for level in 0 1 2; do
  $LINKXX -O$level main.o squares.o -o prog
  prints '2 8 left -2 ' ./prog
done
