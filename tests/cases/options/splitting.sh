#!/bin/bash
# lto-partitions=, split-size= and no-split decide how many partitions and objects there are.
# matrix: full thin
source "$TESTS/prelude.sh"

# Enough instructions for a module to be split unasked.
for n in {1..40}; do echo "__attribute__((noinline)) int f$n(volatile int *p) { TIMES(TIMES(TIMES(*p ^= $n;))) return *p; }"; done > main.c
echo "int main(void) { int n = 0; return $(printf 'f%d(&n) + ' {1..40}) 0; }" >> main.c
$CC -O2 -c $LTO '-DTIMES(x)=x x x x x x' main.c
# Prints the number of partitions and the number of objects.
count_parts() {
  rm -f prog.lto.o*
  $LINK main.o $(opt summary save-temps=prelink lto-CGO0 "$@") -o prog 2> report
  ./prog
  echo "$(sed -n 's/^Split: .* into \([0-9]*\) .*/\1/p' report) $(compgen -G 'prog.lto.o*' | wc -l)"
}
read -r default_count object_count <<< "$(count_parts)"
((default_count > 1 && object_count == 1))
read -r partition_count object_count <<< "$(count_parts split-size=1000)"
((partition_count > default_count && object_count == 1))
prints '0 1' count_parts no-split
prints "$([[ $MODE == full ]] && echo 3 3 || echo 0 1)" count_parts no-split lto-partitions=3
