#!/bin/bash
# A version script decides what a library exports, and the rest is optimised as private.
# matrix: all
source "$TESTS/prelude.sh"

cat > library.c <<'EOF'
int calls, shown = 40;
__attribute__((noinline)) int helper(int n) { return n + ++calls; }
int unused(void) { return 3; }
int first(int n) { return helper(n) + shown; }
int second(int n) { return helper(n) * 2; }
EOF
echo 'V1 { global: first; shown; local: *; }; V2 { global: second; } V1;' > versions
cat > main.c <<'EOF'
#include <stdio.h>
extern int shown;
int first(int), second(int), calls = 1000;
int helper(int n) { return -1; }
int main(int argc, char **argv) { shown++; printf("%d ", first(argc)); printf("%d\n", second(argc)); }
EOF
$LINK -fPIC -shared -Wl,--version-script=versions library.c -o library.so
$CC main.c ./library.so -o prog
prints '43 6' ./prog
llvm-nm -Dj --defined-only library.so | grep -vE '^(V[12]|_)' > exported
printf '%s\n' first@@V1 second@@V2 shown@@V1 | diff - exported
