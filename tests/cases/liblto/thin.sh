#!/bin/bash
# The thin generator gives a working object for each module, and the side files that LLVM's does.
source "$TESTS/cases/liblto/client.bash"

compile_program -flto=thin
program=(thin-add main.o thin-add answer.o thin-pic 1 thin-preserve main)
for library in theirs ours; do
  mkdir $library
  $library "${program[@]}" thin-process $library
  $library "${program[@]}" thin-temps $library/t. thin-folder "$library/objects" thin-process unused > list
  xargs $CC -o prog < list
  prints 42 ./prog
done
check_objects ours0.o ours1.o
diff <(global_symbols theirs?.o) <(global_symbols ours?.o)
diff <(cd theirs && find . | sort) <(cd ours && find . | sort)
cmp ours1.o ours/objects/1.*.thinlto.o
llvm-dis ours/t.0.3.imported.bc -o - | grep 'define available_externally.*@answer'

ours "${program[@]}" thin-no-codegen thin-process bitcode
ours describe bitcode0.o | grep 'thin 1'
ours thin-add bitcode0.o thin-add bitcode1.o thin-only-codegen thin-process late
check_objects late0.o late1.o
ours "${program[@]}" thin-only-codegen thin-process plain
global_symbols plain0.o | grep 'U answer'

# With no name to preserve, nothing is dead. A repeated identifier is still a module of its own.
echo 'static int unused;' | $CC -flto=thin -c -x c - -o empty.o
ours thin-add answer.o thin-add empty.o thin-add empty.o thin-process all
prints 'T answer' global_symbols all0.o
linked_by_ingot all1.o all2.o

# A module with no ThinLTO summary keeps its place, and what it needs from the others.
$CC -O2 -flto -c main.c
ours "${program[@]}" thin-process mixed
$CC mixed0.o mixed1.o -o prog
prints 42 ./prog
prints 'T answer' global_symbols mixed1.o
