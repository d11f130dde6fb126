#!/bin/bash
# OpenMP regions, reductions, named locks and thread-private variables work across files.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > sum.c <<'EOF'
int entered;
static int own;
#pragma omp threadprivate(own)
__attribute__((noinline)) void enter(void) {
  own++;
#pragma omp critical(count)
  entered += own;
}
long sum(int n) {
  long total = 0;
#pragma omp parallel for reduction(+ : total) num_threads(3)
  for (int i = 1; i <= n; i++) total += i;
  return total;
}
EOF
cat > main.c <<'EOF'
#include <stdio.h>
extern int entered;
void enter(void);
long sum(int);
int main(int argc, char **argv) {
#pragma omp parallel num_threads(3)
  {
    enter();
#pragma omp critical(count)
    entered += 10;
  }
  printf("%d %ld\n", entered, sum(argc * 1000));
}
EOF
$LINK -fopenmp -Wl,-rpath,"$LLVM_DIR/lib" main.c sum.c -o prog
prints '33 500500' ./prog
