#!/bin/bash
# Splitting a module with a 30 MB constant takes at most 1.6 times the CPU time of compiling it whole.
# matrix: full
source "$TESTS/prelude.sh"

head -c 30000000 /dev/urandom > blob.bin
cat > main.c <<EOF
const unsigned char blob[] = {
#embed "blob.bin"
};
$(print_padding_functions padding)
int main(int count, char **arguments) { return blob[count * 1000]; }
EOF
$CC -std=c23 -O2 -c $LTO main.c
# get_cpu_milliseconds COMMAND...
get_cpu_milliseconds() {
  local TIMEFORMAT='%U %S'
  { time "$@" > log 2>&1; } 2>&1 | awk '{ print int(($1 + $2) * 1000) }'
}
split_time=$(get_cpu_milliseconds link_split $LINK main.o -o split)
whole_time=$(get_cpu_milliseconds $LINK main.o $(opt no-split) -o whole)
((split_time * 10 <= whole_time * 16)) || fail "split: $split_time ms, whole: $whole_time ms"
