#!/bin/bash
# No code or constant is copied into or out of a file that a pattern selects; the rest is optimised together.
# matrix: full thin gold bfd latest
source "$TESTS/prelude.sh"

cat > driver.c <<'EOF'
extern const int scale;
extern int offset;
int add_one(int);
int drive(int value) { return add_one(value) * scale + offset; }
EOF
echo 'const int scale = 20; int offset = 2; int add_one(int value) { return value + 1; }' > support.c
cat > main.c <<'EOF'
int drive(int), add_one(int);
volatile int zero;
__attribute__((force_align_arg_pointer)) void _start(void) {
  __asm__ volatile("syscall" : : "a"(60), "D"(drive(add_one(zero)) != 42));
}
EOF
cat > layout.ld <<'EOF'
ENTRY(_start)
SECTIONS {
  . = 0x400000 + SIZEOF_HEADERS;
  .ram_text : { *driver.o(.text .text.*) }
  .text : { *(.text .text.*) }
  . = ALIGN(0x1000);
  .data : { *(.data .data.*) }
}
EOF
$CC -O2 -fno-pie -c $LTO main.c driver.c support.c
# The second link has other groups than the first, and must not reuse its cached objects.
$LINK -nostdlib -static main.o driver.o support.o $(opt cache-dir=cache) -o prog
omits 'call.*<drive' code_of _start prog
$LINK -nostdlib -static -T layout.ld main.o driver.o support.o $(opt cache-dir=cache) -o prog
./prog
holds 'call.*<drive' code_of _start prog
lacks 'call.*<add_one' output
holds 'call.*<add_one' code_of drive prog
grep -F '<scale>' output

# CFI needs all of full LTO in one module.
echo 'int add_one(int), (*volatile callback)(int) = add_one; int call(void) { return callback(1); }' > indirect.c
$CC -O2 -fno-pie -c $LTO -fsanitize=cfi-icall -fno-sanitize-ignorelist main.c driver.c support.c indirect.c
$LINK -nostdlib -static -T layout.ld main.o driver.o support.o indirect.o -Wl,-u,call -o prog > warnings 2>&1
./prog
if [[ $MODE == full ]]; then
  grep 'driver.o: CFI.*-flto=thin' warnings
else
  holds '\.ram_text.* drive$' llvm-objdump -t prog
fi
