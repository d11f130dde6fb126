#!/bin/bash
# With -fsanitize=cfi-icall, well-typed indirect calls work across files and an ill-typed one traps.
# matrix: all
source "$TESTS/prelude.sh"

cat > ops.c <<'EOF'
static int negate(int n) { return -n; }
int square(int n) { return n * n; }
long wide(long a, long b) { return a + b; }
int (*local_op(void))(int) { return negate; }
int (*square_op(void))(int) { return square; }
EOF
cat > main.c <<'EOF'
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
typedef int (*op)(int);
int square(int);
long wide(long, long);
op local_op(void), square_op(void);
static void trapped(int number) { _exit(42); }
__attribute__((noinline)) static int call(op f, int n) { op volatile copy = f; return copy(n); }
int main(int argc, char **argv) {
  signal(SIGILL, trapped);
  if (argc > 1) return call((op)wide, 1) & 1;
  op volatile mine = square;
  printf("%d %d %d %d\n", call(square, 7), call(local_op(), 8), call(abs, -9), mine == square_op());
}
EOF
$CC -O2 -c $LTO -fvisibility=hidden -fsanitize=cfi-icall -fsanitize-trap=cfi-icall ops.c main.c
$LINK main.o ops.o -o prog
./prog > got
echo '49 -8 9 1' | diff - got
status=0
./prog ill-typed || status=$?
[ "$status" = 42 ]
