#!/bin/bash
# A shared library exports exactly its default and protected symbols, and default data can be interposed.
# matrix: all
source "$TESTS/prelude.sh"

cat > api.c <<'EOF'
__attribute__((visibility("hidden"))) int inner(int);
/* Defined with default visibility elsewhere; the stricter declaration wins. */
__attribute__((visibility("hidden"))) int narrowed(int);
int api_level = 1;
static volatile int history[4];
__attribute__((noinline)) static int record(int n) { return history[n & 3] += n; }
int api_run(int n) { return inner(record(n)) + narrowed(n) + api_level; }
int api_never_called(int n) { return record(n + 1); }
__attribute__((visibility("protected"))) int api_protected(void) { return 6; }
__attribute__((weak)) int api_weak(void) { return 7; }
EOF
cat > inner.c <<'EOF'
static volatile int factor = 10;
__attribute__((visibility("hidden"))) int inner(int n) { return n * factor; }
__attribute__((noinline)) int narrowed(int n) { return n * factor * factor; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int api_level = 5;
int api_run(int), api_protected(void), api_weak(void);
int main(void) { printf("%d %d %d\n", api_run(2), api_protected(), api_weak()); }
EOF
$CC -O2 -c $LTO -fPIC api.c inner.c
$CC -O2 -c $LTO main.c
$LINK -shared api.o inner.o -o libapi.so
llvm-nm -D --defined-only -P libapi.so | grep -vE '^(_end|_edata|__bss_start|_init|_fini) ' |
  cut -d' ' -f1,2 > exports
printf '%s\n' 'api_level D' 'api_never_called T' 'api_protected T' 'api_run T' 'api_weak W' | diff - exports
$LINK main.o ./libapi.so -o prog
./prog > got
echo '225 6 7' | diff - got
