#!/bin/bash
# With --target=arm-none-eabi, -fuse-ld=ingot selects arm-none-eabi-ld and not the host linker.
# matrix: full thin
source "$TESTS/prelude.sh"

echo 'void _start(void) { for (;;) {} }' > start.c
for target in arm-none-eabi thumbv7m-none-eabi; do
  flags="--target=$target -mcpu=cortex-m3 -O2 $LTO -fno-unwind-tables"
  $CC $flags -c start.c
  $CC $flags -nostdlib -fuse-ld=ingot start.o -o firmware.elf
  linked_by_ingot firmware.elf
  holds 'Machine: *ARM' llvm-readelf -h firmware.elf
done
