#!/bin/bash
# A reference that only asm or generated code makes binds to the definition that it has without LTO.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

# A linked file defines it, and nothing in the IR refers to it.
echo 'int from_asm(void) { return 0; }' > callee.c
echo '__attribute__((naked)) int main(void) { __asm__("jmp from_asm"); }' > caller.c
$LINK caller.c callee.c -o prog
./prog

# A native archive or a bitcode file defines it, and so does a later shared library.
echo 'int printf(const char *, ...); int main(void) { printf("becomes a call to puts\n"); }' > main.c
echo 'long write(int, const void *, unsigned long); int puts(const char *text) { return write(1, "own", 3); }' > puts.c
$CC -O2 -c $LTO puts.c -o bitcode.o
$CC -O2 -c -fPIC puts.c
$CC -O2 -c $LTO -Xclang -disable-llvm-passes main.c
$AR rcs libown.a puts.o
omits puts llvm-nm main.o
for definition in libown.a bitcode.o; do
  $LINK main.o $definition -o prog
  prints own ./prog
done

# The C library and the compiler's runtime need no restart, which would print a second summary.
cat > plain.c <<'EOF'
volatile __int128 dividend = 84, divisor = 2;
char copy[1000];
int main(int argc, char **argv) { __builtin_memcpy(copy, argv[0], argc); return dividend / divisor != 42 || !copy[0]; }
EOF
for flag in -pie -static; do
  $LINK plain.c $flag $(opt summary) -o prog 2> report
  ./prog
  prints 1 grep -c '^ingot: summary' report
done
