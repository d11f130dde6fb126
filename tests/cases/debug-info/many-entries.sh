#!/bin/bash
# Units that are large enough to be written in parallel refer to each other's types, and give the same
# bytes on any number of threads.
# matrix: split
source "$TESTS/prelude.sh"

for name in left right; do
  cat > $name.cc <<EOF
#include "shared.h"
// gdb 13 cannot read an enumeration of more than 32,767 values.
enum ${name}_prefix { $(seq -s, -f "${name}_%g" 0 15999) } ${name}_first;
enum ${name}_code { ${name}_16000 = 16000, $(seq -s, -f "${name}_%g" 16001 33000) };
volatile ${name}_code ${name}_last = ${name}_33000;
Shared ${name}_shared;
__attribute__((noinline)) int get_$name() { return ${name}_last + ${name}_shared.get_size(); }
EOF
done
echo 'struct Shared { volatile int size = 5; int get_size() const { return size; } };' > shared.h
echo 'int get_left(), get_right(); int main() { return get_left() + get_right() != 66010; }' > main.cc
$CXX -O2 -g -c $LTO left.cc right.cc main.cc
link_split $LINKXX left.o right.o main.o $(opt jobs=3) -o prog
./prog
llvm-dwarfdump --verify --quiet prog
llvm-dwarfdump --debug-info --recurse-depth=0 prog > units
prints 3 grep -c DW_TAG_compile_unit units
(($(grep -o 'abbr_offset = [0-9a-fx]*' units | sort -u | wc -l) > 1))
prints 'left_33000 right_33000 5 5' get_gdb_values prog 'print '{left,right}_last 'print '{left,right}_shared.size
$LINKXX left.o right.o main.o $(opt jobs=1) -o serial
cmp prog serial
