#!/bin/bash
# The file pattern *.o in a linker script matches the objects that LTO generates.
# matrix: full thin gold bfd latest
source "$TESTS/prelude.sh"

cat > commands.c <<'EOF'
__attribute__((used, section(".table"))) static const int first_entry = 30;
__attribute__((used, section(".table"))) static const int second_entry = 12;
EOF
cat > start.c <<'EOF'
__attribute__((used, section(".table"))) static const int native_entry = 100;
extern const int table_start[], table_end[];
__attribute__((force_align_arg_pointer)) void _start(void) {
  long sum = 0;
  for (const volatile int *entry = table_start; entry < table_end; entry++) sum += *entry;
  __asm__ volatile("syscall" : : "a"(60), "D"(sum));
}
EOF
cat > layout.ld <<'EOF'
SECTIONS {
  . = 0x400000 + SIZEOF_HEADERS;
  .text : { *(.text .text.*) }
  .commands : { table_start = .; KEEP(*.o(.table)) table_end = .; }
}
EOF
$CC -O2 -c $LTO commands.c
$CC -O2 -fno-pie -c start.c
$LINK -nostdlib -static -Wl,-T,layout.ld start.o commands.o -o prog
sum=0
./prog || sum=$?
echo $sum | diff <(echo 142) -
