#!/bin/bash
# Every form of file pattern puts each function and variable in the section that it has without LTO.
# matrix: full thin gold bfd latest
source "$TESTS/prelude.sh"

mkdir -p native/src lto/src
for name in src/driver timer uart; do
  symbol=${name#*/}
  echo "volatile int ${symbol}_data = 1;
__attribute__((noinline)) int ${symbol}_code(int step) { return ${symbol}_data += step; }" > native/$name.c
done
cat > native/start.c <<'EOF'
int driver_code(int), timer_code(int), uart_code(int);
volatile int step = 13;
__attribute__((force_align_arg_pointer)) void _start(void) {
  __asm__ volatile("syscall" : : "a"(60), "D"(driver_code(step) + timer_code(step) + uart_code(step) != 42));
}
EOF
for name in start src/driver timer uart; do
  $CC -O2 -fno-pie -c native/$name.c -o native/$name.o
  $CC -O2 -fno-pie -c $LTO native/$name.c -o lto/$name.o
done
for directory in native lto; do
  (cd $directory && $AR rcs libhal.a timer.o uart.o && $AR rcsT libthin.a timer.o uart.o)
done

cat > layout.ld <<'EOF'
ENTRY(_start)
SECTIONS {
  .ram_text 0x200000 : { ram_start = .; INCLUDE code.ld
    ram_end = .; }
  .text 0x400000 : { *(.text .text.*) }
  .ram_data 0x600000 : { INCLUDE data.ld
  }
  .data 0x800000 : { *(.data .data.*) *(.bss .bss.*) }
}
EOF
list_ram_symbols() {
  llvm-objdump -t $1 | awk '/ [FO] \.ram_/ { print $NF }' | sort
}
# compare DESCRIPTION ARCHIVE [FLAG...]: each @ in DESCRIPTION stands for .text, and then for .data.
compare() {
  echo "$*"
  echo "${1//@/.text}" > code.ld
  echo "${1//@/.data}" > data.ld
  local arguments=(-nostdlib -static '-Wl,--build-id=none' -L.. -T ../layout.ld start.o src/driver.o "$2" -o prog)
  (cd native && $CC -fuse-ld=$LINKER "${arguments[@]}")
  (cd lto && $LINK "${arguments[@]}" "${@:3}")
  lto/prog
  list_ram_symbols native/prog > expected
  list_ram_symbols lto/prog > actual
  diff expected actual
}

compare '*driver.o(@ @.*)' libhal.a
prints $'driver_code\ndriver_data' cat actual
compare '*driver.o(@*)' libhal.a $(opt save-temps)
compare 'KEEP(src/*.o(@*))' libhal.a
prints $'driver_code\ndriver_data' cat actual
compare 'src/driver.o(@)' libhal.a
compare '*driver.o(@)' libhal.a $(opt split-size=1)
compare '*/*.o(@*)' libhal.a
compare '*timer.o(@*)' libhal.a
compare '*libhal.a*(@*)' libhal.a
compare '*(EXCLUDE_FILE(src/*.o *uart.o) @*)' libhal.a
if [[ $LINKER == bfd ]]; then
  compare '*libhal.a:(@*)' libhal.a
  prints $'timer_code\ntimer_data\nuart_code\nuart_data' cat actual
  compare '*libhal.a:uart.o(@*)' libhal.a
  compare '*libthin.a:*uart.o(@*)' libthin.a
  compare 'libhal.a(@*)' libhal.a
  compare 'EXCLUDE_FILE(*libhal.a) *(@*)' libhal.a
fi
