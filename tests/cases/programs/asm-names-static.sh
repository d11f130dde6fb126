#!/bin/bash
# File-scope and in-function asm can name a used static, and a global defined in file-scope asm is emitted once.
# matrix: all
source "$TESTS/prelude.sh"

cat > stub.c <<'EOF'
__attribute__((used)) static int secret = 30;
__attribute__((used, noinline)) static int add_secret(int n) { return n + secret; }
__asm__(".pushsection .text\n"
        ".globl stub_entry\n"
        ".type stub_entry,@function\n"
        "stub_entry: incl %edi\n"
        "  jmp add_secret\n"
        ".popsection\n");
int peek(void) {
  int value;
  __asm__ volatile("movl secret(%%rip), %0" : "=r"(value) : : "memory");
  return value;
}
__attribute__((noinline)) void poke(int n) { secret = n; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int stub_entry(int), peek(void);
void poke(int);
int main(int argc, char **argv) {
  printf("%d %d ", stub_entry(argc), peek());
  poke(argc + 69);
  printf("%d %d\n", stub_entry(argc), peek());
}
EOF
$CC -O2 -c $LTO stub.c main.c
$LINK main.o stub.o -o prog
./prog > got
echo '32 30 72 70' | diff - got
