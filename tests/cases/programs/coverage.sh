#!/bin/bash
# Source-based coverage and gcov count each call, and coverage for fuzzing sees each function.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > shared.h <<'EOF'
__attribute__((noinline)) inline int shared(int n) { return n + 1; }
__attribute__((noinline)) static int own(int n) { return shared(n); }
EOF
echo 'int other(int n) { return own(own(n)); }' > other.cpp
echo 'int other(int); int main(int argc, char **) { return other(own(argc)) != 4; }' > main.cpp
build() {
  $CXX -O2 -c $LTO -include shared.h "$@" main.cpp other.cpp
  $LINKXX "$@" main.o other.o -o prog
}

build -fprofile-instr-generate -fcoverage-mapping
./prog
llvm-profdata merge default.profraw -o profile
llvm-cov show -instr-profile=profile prog > report
grep -E '^ +1\| +3\|.*inline int shared' report
grep -E '^ +2\| +3\|.*static int own' report

build --coverage
./prog
llvm-cov gcov -t other.cpp > report
grep -E '^ +1: +1:int other' report

cat > hooks.c <<'EOF'
#include <stdio.h>
static char *first, *last;
void __sanitizer_cov_8bit_counters_init(char *start, char *stop) { first = start, last = stop; }
__attribute__((destructor)) static void report(void) {
  int calls = 0;
  while (first < last) calls += *first++;
  printf("%d\n", calls);
}
EOF
$CC -c hooks.c
$CXX -O2 -c $LTO -include shared.h -fsanitize-coverage=func,inline-8bit-counters main.cpp other.cpp
$LINKXX main.o other.o hooks.o -o prog
prints 8 ./prog
