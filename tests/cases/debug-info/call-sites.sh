#!/bin/bash
# A call site refers to its callee's definition in another partition, even if two statics share a name
# or a function has several sections.
# matrix: split
source "$TESTS/prelude.sh"

for name in left right; do
  cat > $name.c <<EOF
volatile int ${name}_sink;
__attribute__((noinline)) static void helper(int value) { if (value > 1) ${name}_sink = value; }
__attribute__((noinline)) void $name(int value) { helper(value); ${name}_sink++; }
EOF
done
echo 'void left(int), right(int); int main(int argc, char **argv) { left(argc); right(argc); }' > main.c
$CC -O2 -g -c $LTO left.c right.c main.c
for sections in none all; do
  link_split $LINK main.o left.o right.o $(opt -basic-block-sections=$sections) -o prog
  ./prog
  llvm-dwarfdump --verify --quiet prog
  for name in left right; do
    origin=$(llvm-dwarfdump --name=$name --show-children prog | sed -nE 's/.*DW_AT_call_origin.*\((0x[0-9a-f]+) .*/\1/p')
    holds "DW_AT_decl_file.*/$name\\.c" llvm-dwarfdump --debug-info="$origin" prog
    grep -E 'DW_AT_(low_pc|ranges)' output
  done
  lacks '\.ingot\.' prog
done
