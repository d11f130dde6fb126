#!/bin/bash
# The file-scope asm of each module assembles as it does without LTO, whatever the others contain.
# matrix: full thin bfd default split
# shellcheck disable=SC2016
source "$TESTS/prelude.sh"

cat > main.c <<'EOF'
int printf(const char *, ...), first(int), second(int);
int main(int argc, char **argv) { printf("%d %d\n", first(argc), second(argc)); }
EOF
$CC -O2 -c main.c -o main-native.o
$CC -O2 -c $LTO main.c
# check FIRST SECOND [FLAG...]: two sources, which define the functions of those names.
check() {
  printf '%s\n' "$1" | tee first.c
  printf '%s\n' "$2" > second.c
  $CC -O2 main-native.o first.c second.c -o native
  $LINK main.o first.c second.c "${@:3}" -o prog
  prints "$(./native)" ./prog
}
# invoke FUNCTION ASM: a function that applies the asm to its argument.
invoke() { echo "int $1(int n) { asm(\"$2 %0\" : \"+r\"(n)); return n; }"; }

# One name for two macros, in functions that ThinLTO would import.
check 'asm(".macro step r\naddl $3, \\r\n.endm");'"$(invoke first step)" \
  'asm(".macro step r\naddl $5, \\r\n.endm");'"$(invoke second step)"
# A macro with the name of an instruction that the other module uses.
check 'asm(".macro incl r\naddl $7, \\r\n.endm");'"$(invoke first incl)" "$(invoke second incl)"
# Macros with computed names.
generated='asm(".irp n, 3, 5\n.macro step_\\n r\naddl $\\n, \\r\n.endm\n.endr");'
check "$generated$(invoke first step_3)" "$generated$(invoke second step_5)"
# Macros from an included file, which the cache must not hide.
included='asm(".include \"macros.s\"");'
for amount in 3 4; do
  printf '.macro step r\naddl $%d, \\r\n.endm\n' $amount > macros.s
  check "$included$(invoke first step)" "$included$(invoke second step)" $(opt cache-dir=cache)
done

# The section, the syntax and the code size that the first module leaves behind.
second='asm(".globl second\nsecond: leal 8(%rdi), %eax\nret");'
for state in '.data' '.intel_syntax noprefix' '.code16' '.end'; do
  check "asm(\"$state\"); int first(int n) { return n; }" "$second"
done

# A weak reference stays weak, and a losing definition does not describe the winner.
check 'asm(".weak absent\n.data\n.globl pointer\npointer: .quad absent");
extern char *pointer; int first(int n) { return !pointer; }' "$second"
check 'asm(".weak first, second\n.type second, @function\nfirst: second: xorl %eax, %eax\nret\n.size second, .-second");' \
  'int second(int n) { return n + 2; }'
