#!/bin/bash
# Asm keeps its meaning through comments, prefixes, dialects, dollar signs, %= and weak references.
# matrix: full thin default split
source "$TESTS/prelude.sh"

cat > unit.c <<'EOF'
#define APART __attribute__((noinline)) static int
__attribute__((used)) static int add = START, a$b = START + 1;
__asm__(".pushsection .text\n# .globl stub is not wanted\n/* first\n second */ stub: leal 1(%rdi), %eax; ret\n.popsection");
int stub(int);
APART calls(int n) { return stub(n); }
APART locks(int n) { __asm__ volatile("lock add %0, add(%%rip)" : : "r"(n) : "memory"); return n; }
APART dialect(int n) { __asm__ volatile("{leaq add|lea %q0, [rip + add]}{(%%rip), %q0|}; movl (%q0), %0" : "=r"(n)); return n; }
APART dollar(int n) { __asm__ volatile("addl a$b(%%rip), %0" : "+r"(n)); return n; }
int ENTRY(int n) { n = locks(calls(n)); return dollar(dialect(n)); }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
#define MARK __asm__ volatile(".globl mark%=\nmark%=:" : :)
int left(int), right(int), absent(void) __attribute__((weak));
__attribute__((noinline)) int in_c(void) { MARK; return absent != 0; }
__attribute__((noinline)) int in_asm(void) {
  long address;
  MARK;
  __asm__ volatile("movq absent@GOTPCREL(%%rip), %0" : "=r"(address));
  return address != 0;
}
int main(int argc, char **argv) { printf("%d %d %d\n", left(argc), right(argc), in_c() + in_asm()); }
EOF
$CC -O2 -c $LTO -DENTRY=left -DSTART=100 unit.c -o left.o
$CC -O2 -c $LTO -DENTRY=right -DSTART=200 unit.c -o right.o
$LINK main.c left.o right.o -o prog
prints '203 403 0' ./prog
