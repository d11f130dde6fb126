#!/bin/bash
# A file name pattern in a linker script selects the code of that input, as it does without LTO and with lld's ThinLTO.
# matrix: full thin gold bfd latest
source "$TESTS/prelude.sh"

cat > flash_driver.c <<'EOF'
volatile int write_count;
__attribute__((noinline)) void write_flash(void) { write_count++; }
EOF
cat > start.c <<'EOF'
void write_flash(void);
void _start(void) { for (;;) write_flash(); }
EOF
cat > layout.ld <<'EOF'
SECTIONS {
  .ram_text 0x200000 : { *flash_driver.o(.text .text.*) }
  .text 0x400000 : { *(.text .text.*) }
  .bss 0x600000 : { *(.bss .bss.*) }
}
EOF
$CC -O2 -c $LTO -fno-pic -fno-asynchronous-unwind-tables start.c flash_driver.c
$LINK -nostdlib -static -Wl,--build-id=none -T layout.ld start.o flash_driver.o -o prog
llvm-objdump -t prog | grep write_flash | tee symbol
grep -F .ram_text symbol
