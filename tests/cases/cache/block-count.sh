#!/bin/bash
# A partial sample profile is scaled by the program's block count, so every module depends on that count.
# matrix: thin
source "$TESTS/prelude.sh"

write_program
printf 'main:900:9\n 1: 900\n' > samples.txt
llvm-profdata merge --sample --extbinary --gen-partial-profile samples.txt -o samples
compile() { $CC -O2 -c $LTO -gline-tables-only -fprofile-sample-use=samples "$@"; }
link() { $LINK main.o answer.o other.o -fprofile-sample-use=samples $(opt cache-dir=cache summary) -o prog; }
edit() {
  echo "volatile int sink; void other(int n) { $1 }" > other.c
  compile other.c
}
compile main.c answer.c

edit 'sink = 1;'
holds '0/3 modules' link
edit 'sink = 2;'
holds '2/3 modules' link
edit 'while (n--) sink = n;'
holds '0/3 modules' link
check_program prog
