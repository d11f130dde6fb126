#!/bin/bash
# Tables of label addresses and label differences stay with their function, and asm goto survives inlining.
# matrix: all
source "$TESTS/prelude.sh"

cat > machine.c <<'EOF'
int interpret(const unsigned char *code, int value) {
  static void *const steps[] = {&&halt, &&add, &&twice};
  goto *steps[*code++];
add:
  value += *code++;
  goto *steps[*code++];
twice:
  value *= 2;
  goto *steps[*code++];
halt:
  return value;
}
int relative(int which) {
  static const int offsets[] = {&&zero - &&zero, &&one - &&zero, &&two - &&zero};
  goto *(&&zero + offsets[which]);
zero:
  return 11;
one:
  return 22;
two:
  return 33;
}
int is_odd(int n) {
  __asm__ goto("testl $1, %0; jnz %l[odd]" : : "r"(n) : "cc" : odd);
  return 0;
odd:
  return 1;
}
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int interpret(const unsigned char *, int), relative(int), is_odd(int);
unsigned char program[] = {1, 4, 2, 2, 1, 3, 0};
int main(int argc, char **argv) {
  printf("%d %d %d %d %d\n", interpret(program, argc), relative(argc), relative(argc + 1),
         is_odd(argc), is_odd(argc + 1));
}
EOF
$CC -O2 -c $LTO machine.c main.c
$LINK main.o machine.o -o prog
./prog > got
echo '23 22 33 1 0' | diff - got
