#!/bin/bash
# Under -fcf-protection, a static function starts with endbr64 only if its address is taken.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

cat > filter.c <<EOF
static volatile int state;
__attribute__((noinline)) static int scale_value(int value) { return value * state + 3; }
__attribute__((noinline)) static int offset_value(int value) { return value + state; }
static int negate_value(int value) { return -value; }
int (*volatile callback)(int) = negate_value;
int filter_input(int value) { return scale_value(value) + offset_value(value); }
$(print_padding_functions filter)
int filter_output(int value) { return scale_value(value + 1) * offset_value(callback(value)); }
EOF
cat > main.c <<'EOF'
int filter_input(int), filter_output(int);
int main(void) { return filter_input(4) + filter_output(2) != 1; }
EOF
$CC -O2 -fcf-protection -c $LTO filter.c
$CC -O2 -fcf-protection -c main.c
link_split $LINK filter.o main.o -o prog
./prog
llvm-objdump -d --no-show-raw-insn prog | awk '
  name != "" { print name, ($2 == "endbr64" ? "marked" : "unmarked"); name = "" }
  /^[0-9a-f]+ <[a-z]+_value[.>]/ { name = substr($2, 2); sub(/[.>].*/, "", name) }' | sort > actual
printf '%s\n' 'negate_value marked' 'offset_value unmarked' 'scale_value unmarked' | diff - actual
