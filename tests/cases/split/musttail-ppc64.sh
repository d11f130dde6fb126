#!/bin/bash
# On PowerPC, a musttail call to a function of the same source file compiles to a direct branch in a large module.
# matrix: full thin mold
source "$TESTS/prelude.sh"

target=--target=powerpc64le-linux-gnu
cat > dispatch.c <<EOF
static volatile int state;
__attribute__((noinline)) int execute_opcode(int opcode) { return state += opcode; }
int dispatch_first(int opcode) { __attribute__((musttail)) return execute_opcode(opcode + 1); }
$(print_padding_functions dispatch)
int dispatch_last(int opcode) { __attribute__((musttail)) return execute_opcode(opcode + 2); }
EOF
cat > start.c <<'EOF'
int dispatch_first(int), dispatch_last(int);
void _start(void) { for (;;) dispatch_last(dispatch_first(1)); }
EOF
$CC $target -O2 -c start.c
$CC $target -O2 -c $LTO dispatch.c
link_split $LINK $target -nostdlib -static start.o dispatch.o -o prog
for caller in dispatch_first dispatch_last; do
  llvm-objdump --no-show-raw-insn --disassemble-symbols=$caller prog > disassembly
  grep -E '\sb\s.*<execute_opcode' disassembly
done
