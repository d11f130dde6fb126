#!/bin/bash
# Asm that counts on the rest of its file prints what it does without LTO.
# matrix: full thin bfd split
source "$TESTS/prelude.sh"

# check FLAG... < PROGRAM
check() {
  { echo -e '#include <stdio.h>\n#define APART __attribute__((noinline))' && cat; } > main.c
  $CC -O2 -w main.c -o plain
  $CC -O2 -w "$@" -c $LTO main.c
  $LINK "$@" main.o -o prog
  prints "$(./plain)" ./prog
}

check <<'EOF'
asm(".pushsection marks,\"a\"\n.popsection");
APART void one(void) { asm volatile(".pushsection marks\n.long 1\n.popsection"); }
APART void two(void) { asm volatile(".pushsection marks\n.long 2\n.popsection"); }
extern int __start_marks[], __stop_marks[];
int main(void) { one(); two(); for (int *mark = __start_marks; mark < __stop_marks; mark++) printf("%d", *mark); }
EOF
check <<'EOF'
APART static int impl(int n) { return n + 1; }
__attribute__((used)) static void holder(void) { asm(".globl other\n.set other, %c0" ::"i"(impl)); }
int other(int);
int main(int n) { printf("%d", other(n)); }
EOF
check <<'EOF'
__attribute__((section("table"))) static int a = 1, b = 2;
APART int bump(void) { return a++ + b++; }
APART int gap(void) { int n; asm("movl $(%c1-%c2),%0" : "=r"(n) : "i"(&b), "i"(&a)); return n; }
int main(void) { bump(); printf("%d", gap()); }
EOF
check <<'EOF'
asm(".globl say\n.set say,puts");
int say(const char *);
APART int first(void) { return say("a"); }
int main(void) { first(); say("b"); }
EOF
check <<'EOF'
asm(".data\n77: .long 9\n.text");
APART int before(void) { return puts("before"); }
APART int read(void) { int n; asm("movl 77b(%%rip),%0" : "=r"(n)); return n; }
int main(void) { before(); printf("%d", read()); }
EOF
# LLVM gives the function another name, and writes a directive for the old one.
[[ $MODE == full ]] ||
  check -fsanitize=cfi-icall -fvisibility=hidden -fno-sanitize-ignorelist -fno-sanitize-cfi-canonical-jump-tables <<'EOF'
__attribute__((used)) APART static int impl(void) { return 7; }
int (*volatile pointer)(void) = impl;
APART int via(void) { int n; asm volatile("call impl" : "=a"(n)::"memory"); return n; }
int main(void) { printf("%d %d", via(), pointer()); }
EOF
