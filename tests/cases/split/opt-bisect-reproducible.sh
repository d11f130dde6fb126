#!/bin/bash
# Links with the same -opt-bisect-limit and jobs=4 produce identical binaries.
# matrix: full thin
source "$TESTS/prelude.sh"

{ print_padding_functions main; echo 'int main(void) { return 0; }'; } > main.c
$CC -O2 -c $LTO main.c
# Links with the limit $1 to the output file $2, and writes the BISECT messages to the file log.
link_with_limit() { $LINK main.o -o "$2" -Wl,-plugin-opt=jobs=4,-plugin-opt=-opt-bisect-limit="$1" 2> log; }
link_with_limit 100000000 prog
pass_count=$(grep -c 'running pass' log)
for percent in 60 85; do
  limit=$((pass_count * percent / 100))
  link_with_limit $limit expected
  for _ in 1 2 3; do
    link_with_limit $limit actual
    cmp expected actual
  done
done
