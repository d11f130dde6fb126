#!/bin/bash
# In every function of a source file that is split by default, gdb finds that file's statics and macros.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > storage.c <<EOF
#define BLOCK_SIZE 4096
static volatile int retry_limit = 222;
__attribute__((noinline)) int get_first_limit(void) { return retry_limit; }
$(print_padding_functions storage)
__attribute__((noinline)) int get_last_limit(void) { return retry_limit + 1; }
EOF
cat > network.c <<'EOF'
#define BLOCK_SIZE 1500
static volatile int retry_limit = 111;
__attribute__((noinline)) int get_network_limit(void) { return retry_limit; }
EOF
cat > main.c <<'EOF'
int get_network_limit(void), get_first_limit(void), get_last_limit(void);
int main(void) {
  int sum = get_network_limit();
  sum += get_first_limit();
  return sum + get_last_limit() != 556;
}
EOF
$CC -O2 -g -fdebug-macro -c $LTO network.c storage.c
$CC -O2 -c main.c
link_split $LINK network.o storage.o main.o -o prog
./prog
# For a name that the current compile unit lacks, gdb's choice depends on the order in which it read the units.
for order in 'network first last' 'first last network'; do
  commands=()
  for name in $order; do commands+=("break get_${name}_limit"); done
  for resume in run continue continue; do commands+=("$resume" 'print retry_limit' 'print BLOCK_SIZE'); done
  prints '111 1500 222 4096 222 4096' get_gdb_values prog "${commands[@]}"
done
