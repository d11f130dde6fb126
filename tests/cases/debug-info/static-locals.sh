#!/bin/bash
# gdb prints a function's static variables from its inlined and out-of-line copies as it does without a split.
# matrix: split
source "$TESTS/prelude.sh"

cat > main.c <<'EOF'
static inline __attribute__((always_inline)) int count_call(void) {
  static volatile int calls = 40;
  static const int step = 2;
  return calls += step;
}
int (*volatile counter)(void);
__attribute__((noinline)) int call_first(void) { return count_call() + 1; }
__attribute__((noinline)) int call_second(void) { return count_call() + 2; }
int main(void) {
  counter = count_call;
  int sum = call_first();
  sum += call_second();
  return sum + counter() != 135;
}
EOF
$CC -O2 -g -c $LTO main.c
link_split $LINK main.o -o split
$LINK main.o $(opt split-size=100000) -o whole
for program in whole split; do
  get_gdb_values $program 'break count_call' run 'print calls' continue 'print calls' continue 'print calls' > $program.values
  llvm-dwarfdump --name=step $program | grep -c DW_TAG_variable > $program.count || true
done
grep -w 44 split.values
diff whole.values split.values
# The abstract and the out-of-line copy may each have the constant, but no partition adds another.
(($(< split.count) <= 2))
