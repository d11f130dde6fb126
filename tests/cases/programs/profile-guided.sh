#!/bin/bash
# A program is profiled, profiled again in context, and built from both profiles.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > steps.c <<'EOF'
__attribute__((noinline)) static int often(int n) { return n + 1; }
__attribute__((noinline)) static int never(int n) { return n * 3; }
int (*choose(int n))(int) { return n < 0 ? never : often; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int (*choose(int))(int);
int main(int argc, char **argv) {
  while (argc < 100000) argc = choose(argc)(argc);
  printf("%d\n", argc);
}
EOF
build() {
  $LINK "$@" main.c steps.c -o prog
  prints 100000 ./prog
}
build -fprofile-generate=first
llvm-profdata merge first -o first.profdata
llvm-profdata show --counts --function=often first.profdata | grep -F '[99999]'
build -fprofile-use=first.profdata -fcs-profile-generate=second
llvm-profdata merge second first.profdata -o both.profdata
llvm-profdata show --showcs --counts --function=often both.profdata | grep -F '[99999]'
build -fprofile-use=both.profdata -Wl,-z,keep-text-section-prefix
llvm-objdump -t prog | grep -E '\.text\.hot.* often'
