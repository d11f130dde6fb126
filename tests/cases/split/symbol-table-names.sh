#!/bin/bash
# A tracer or debug probe finds a non-inlined function and two variables in .symtab by their source names.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

cat > device.c <<EOF
volatile int device_state = 30;
__attribute__((used)) static volatile int request_count;
__attribute__((noinline)) int read_register(int index) { request_count++; return device_state + index; }
int open_device(int index) { return read_register(index) + 1; }
$(print_padding_functions device)
int close_device(int index) { int value = read_register(index); return value + request_count + device_state; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int open_device(int), close_device(int);
int main(void) {
  printf("%d\n", open_device(1));
  printf("%d\n", close_device(2));
}
EOF
$CC -O2 -c $LTO device.c
$CC -O2 -c main.c
link_split $LINK device.o main.o -o prog
./prog > actual
printf '%s\n' 32 64 | diff - actual
llvm-nm --just-symbol-name prog | grep -E '^(device_state|read_register|request_count)' > actual
printf '%s\n' device_state read_register request_count | diff - actual
