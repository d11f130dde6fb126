#!/bin/bash
# Full, thin, unoptimised and native objects call each other and share data in one link.
# matrix: all
source "$TESTS/prelude.sh"

cat > first.c <<'EOF'
int ledger = 1;
int second(int);
int first(int n) { ledger *= 2; return n ? second(n - 1) + 1 : 0; }
int only_native_calls_this(void) { return ledger; }
EOF
cat > second.c <<'EOF'
extern int ledger;
int third(int);
int second(int n) { ledger += 3; return third(n) + 10; }
EOF
cat > third.c <<'EOF'
int native(int);
int only_native_writes_this = 5;
int third(int n) { return native(n) + 100; }
EOF
cat > native.c <<'EOF'
extern int only_native_writes_this;
int first(int), only_native_calls_this(void);
int native(int n) { only_native_writes_this += only_native_calls_this(); return first(n) + 1000; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
extern int ledger, only_native_writes_this;
int first(int);
int main(int argc, char **argv) {
  int result = first(argc + 1);
  printf("%d %d %d\n", result, ledger, only_native_writes_this);
}
EOF
other=-flto
if [ "$LTO" = -flto ]; then other=-flto=thin; fi
$CC -O2 -c $LTO main.c first.c
$CC -O2 -c $LTO $other second.c
$CC -O0 -c $LTO third.c
$CC -O2 -c native.c
$LINK main.o second.o native.o first.o third.o -o prog
./prog > got
echo '2222 26 23' | diff - got
