#!/bin/bash
# A relocatable link is split, and gives the sections and symbols of an unsplit one.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

cat > library.c <<EOF
static volatile int state = 20;
__attribute__((noinline)) static int advance(int step) { return state += step; }
__attribute__((noinline)) const char *get_name(void) { advance(1); return "name"; }
$(print_padding_functions library)
__attribute__((cold)) int get_state(void) { return advance(get_name()[0] == 'n') + state; }
EOF
echo 'int printf(const char *, ...), get_state(void); int main(void) { printf("%d\n", get_state()); }' > main.c
$CC -O2 -c $LTO library.c
link_split $LINK -r library.o -o split.o
$LINK -r library.o $(opt no-split) -o whole.o
describe_object() {
  llvm-nm --format=posix "$1" | cut -d ' ' -f 1,2
  llvm-objdump --section-headers "$1" | awk 'NR > 5 && $2 !~ /^\.rela/ { print $2 }' | sort
}
diff <(describe_object whole.o) <(describe_object split.o)
$CC main.c split.o -o prog
prints 44 ./prog
