#!/bin/bash
# C code may use a weak reference and a temporary label whose names an assembler macro builds.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > main.c <<'SOURCE'
__asm__(".macro declare name\n.weak optional_\\name\n.pushsection .rodata\n.Lvalue_\\name: .long 7\n.popsection\n.endm\ndeclare hook");
extern const int value __asm__(".Lvalue_hook") __attribute__((visibility("hidden")));
void optional_hook(void);
__attribute__((noinline)) int get_value(void) { return value; }
__attribute__((noinline)) void *get_hook(void) { void *volatile hook = optional_hook; return hook; }
int main(void) { return get_value() != 7 || get_hook(); }
SOURCE
$CC -O2 -c $LTO main.c
link_split $LINK main.o $(opt split-size=1) -o prog
./prog
