#!/bin/bash
# A file that an assembler macro includes is read again on a cached link.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > main.c <<'EOF'
asm(".macro include_data kind, file\n.inc\\kind \"\\file\"\n.endm\n"
    ".section .rodata\n.globl text\ntext: include_data bin, text.txt\n.byte 0\n.text");
extern const char text[];
int printf(const char *, ...);
int main(void) { printf("%s", text); }
EOF
for expected in old new; do
  printf %s $expected > text.txt
  $CC -O2 -c $LTO main.c
  $LINK main.o -o prog -Wl,-plugin-opt=cache-dir=cache
  prints $expected ./prog
done
