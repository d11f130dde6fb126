#!/bin/bash
# Asm still names its static when another file brings in a global of the same name.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > main.c <<'EOF'
#include <stdio.h>
__attribute__((used)) static int value = 1;
int theirs(void);
int main(void) {
  int own;
  __asm__ volatile("movl value(%%rip), %0" : "=r"(own));
  printf("%d %d\n", own, theirs());
}
EOF
echo 'volatile int value = 2; int theirs(void) { return value; }' > other.c
$LINK main.c other.c -o prog
prints '1 2' ./prog
