#!/bin/bash
# Options that only request diagnostics do not change the code, in a link that skips passes and splits.
# matrix: full thin
source "$TESTS/prelude.sh"

{
  cat <<'SOURCE'
void add_arrays(int *target, const int *source, int count) {
  for (int i = 0; i < count; i++) target[i] += source[i];
}
long sum_matrix(int *const *rows, int row_count, int column_count) {
  long sum = 0;
  for (int row = 0; row < row_count; row++)
    for (int column = 0; column < column_count; column++) sum += rows[row][column] * (row + 1);
  return sum;
}
void sort_values(int *values, int count) {
  for (int i = 1; i < count; i++) {
    int value = values[i], j = i;
    for (; j > 0 && values[j - 1] > value; j--) values[j] = values[j - 1];
    values[j] = value;
  }
}
SOURCE
  print_padding_functions padding
} > kernels.c
$CC -O2 -fPIC -c $LTO kernels.c

# link_with OUTPUT FLAG...
link_with() {
  DIFFERENTIAL='' link_split $LINK -shared kernels.o "${@:2}" -o library.so
  mv library.so "$1"
}
link_with expected.so
for flags in '-Rpass=inline -Rpass-missed=loop-vectorize -fcrash-diagnostics-dir=crashes' -ftime-report \
  "$(opt opt-remarks-filename=yaml verify stats-file=stats)" "$(opt opt-remarks-filename=bitstream opt-remarks-format=bitstream)"; do
  link_with actual.so $flags
  cmp expected.so actual.so
done

# Each module has one file of remarks, which has those of all its partitions.
prints '' find . -name '*.part.*'
llvm-remarkutil bitstream2yaml "$(find . -name 'bitstream*' -size +1k)" -o converted
for files in 'yaml*' converted; do
  prints 103 eval "cat $files | grep -c 'Name: *InstructionCount'"
done
