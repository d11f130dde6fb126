#!/bin/bash
# The regular generator gives a working object with LLVM's symbols, by each way of asking.
# matrix: full thin
source "$TESTS/cases/liblto/client.bash"

compile_program $LTO
program=(add main.o add answer.o preserve main)
theirs "${program[@]}" compile theirs.o
$CC theirs.o -o prog
prints 42 ./prog

ours "${program[@]}" compile once.o
check_objects once.o
diff <(global_symbols theirs.o) <(global_symbols once.o)
ours "${program[@]}" compile-to-file file.o
cmp once.o file.o

ours "${program[@]}" write before.bc optimize use-lists write after.bc generate paused.o
cmp once.o paused.o
llvm-dis before.bc after.bc
grep 'define internal.*@answer' before.ll
lacks '@answer' after.ll

# Each of these changes a link that has paused.
ours "${program[@]}" optimize preserve answer generate changed.o optimize
prints $'T answer\nT main\nU printf' global_symbols changed.o
ours "${program[@]}" optimize set answer.o preserve-all compile replaced.o
prints 'T answer' global_symbols replaced.o

ours "${program[@]}" generate unoptimised.o
objdump -dr unoptimised.o | grep 'R_.*answer'
ours compile nothing.o
linked_by_ingot nothing.o
