#!/bin/bash
# The stack map table at the start of .llvm_stackmaps holds every record of a large module.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

cat > probes.c <<EOF
void record_stack_map(long id, int shadow_bytes, ...) __asm__("llvm.experimental.stackmap");
int probe_first(int value) { record_stack_map(101, 0, value); return value + 1; }
$(print_padding_functions probe)
int probe_last(int value) { record_stack_map(102, 0, value); return value + 2; }
EOF
cat > main.c <<'EOF'
int probe_first(int), probe_last(int);
int main(void) { return probe_first(1) + probe_last(2) != 6; }
EOF
$CC -O2 -fno-pie -c $LTO probes.c
$CC -O2 -fno-pie -c main.c
link_split $LINK -no-pie probes.o main.o -o prog
./prog
# Like a language runtime, llvm-readobj parses one table.
llvm-readobj --stackmap prog | grep -oE 'Record ID: [0-9]+' | sort > actual
printf 'Record ID: %s\n' 101 102 | diff - actual
