#!/bin/bash
# A version that asm in one function picks holds for the whole file.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > library.c <<'EOF'
int old(void) { return 1; }
int new(void) { return 2; }
__asm__(".symver old, which@V1\n.symver new, which@@V2");
EOF
echo 'V1 {}; V2 {} V1;' > versions
$CC -fPIC -shared library.c -Wl,--version-script=versions -o library.so
cat > main.c <<'EOF'
#include <stdio.h>
int which(void);
__attribute__((noinline)) int first(void) { __asm__(".symver which, which@V1"); return which(); }
__attribute__((noinline)) int second(void) { return which() * 10; }
int main(void) { printf("%d\n", first() + second()); }
EOF
$LINK main.c ./library.so -o prog
prints 11 ./prog
