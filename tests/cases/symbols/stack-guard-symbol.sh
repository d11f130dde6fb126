#!/bin/bash
# The variable named by -mstack-protector-guard-symbol is kept, although only generated code reads it.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

cat > guard.c <<'EOF'
unsigned long canary_value = 0x1122334455667788;
EOF
cat > start.c <<'EOF'
static void exit_process(long status) { __asm__ volatile("syscall" : : "a"(60), "D"(status)); }
void __stack_chk_fail(void) { exit_process(9); }
__attribute__((noinline)) int sum_buffer(int count) {
  volatile char buffer[32];
  int sum = 0;
  for (int i = 0; i < count; i++) buffer[i] = i;
  for (int i = 0; i < count; i++) sum += buffer[i];
  return sum;
}
volatile int count = 4;
__attribute__((force_align_arg_pointer)) void _start(void) { exit_process(sum_buffer(count) != 6); }
EOF
# The base of %gs is 0 in a new process, so %gs:canary_value is the variable itself.
$CC -O2 -fno-pie -c $LTO -fstack-protector-strong -mstack-protector-guard-reg=gs \
  -mstack-protector-guard-symbol=canary_value guard.c start.c
$LINK -nostdlib -static start.o guard.o -o prog
./prog
llvm-objdump -d prog > disassembly
grep -q '%gs:' disassembly

# A guard that the program also reads and writes would survive LTO as a local.
echo '__attribute__((noinline)) long change_guard(long step) { return canary_value += step; }' >> guard.c
sed -i 's/void _start(void) {/& long change_guard(long); count += !change_guard(count);/' start.c
$CC -O2 -fno-pie -c $LTO -fstack-protector-strong -mstack-protector-guard-reg=gs \
  -mstack-protector-guard-symbol=canary_value guard.c start.c
$LINK -nostdlib -static start.o guard.o -o prog
./prog
