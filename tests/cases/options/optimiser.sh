#!/bin/bash
# merge-functions, freestanding, lto-aa-pipeline= and options for LLVM each change the code as they say.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > twins.c <<'EOF'
volatile int sink;
__attribute__((noinline)) static int one(int n) { sink = n; sink = n * 3; return sink + 7; }
__attribute__((noinline)) static int two(int n) { sink = n; sink = n * 3; return sink + 7; }
int twins(int n) { return one(n) + two(n + sink); }
const char *word(void) { return "four"; }
void clear(float *f) { *f = 0; }
int sum(int n) { for (int i = 0; i < n; i++) sink += i * sink; return sink; }
EOF
cat > main.c <<'EOF'
#include <string.h>
const char *word(void);
void clear(float *);
int twins(int), sum(int);
int length(void) { return strlen(word()); }
int reload(int *i, float *f) { *i = 77; clear(f); return *i + 1; }
int main(int n, char **argv) { return twins(n) + sum(n) == 0; }
EOF
$CC -O2 -c $LTO twins.c main.c
link() { $LINK main.o twins.o -Wl,-u,length,-u,reload $(opt "$@") -o prog && ./prog; }
count_twins() { llvm-objdump -d prog | grep -c 'leal.*(%rdi,%rdi,2)'; }

link O2
prints 2 count_twins
omits strlen code_of length prog
holds 0x4e code_of reload prog
omits '<sum' code_of main prog

link merge-functions
prints 1 count_twins
link freestanding
holds strlen code_of length prog
link lto-aa-pipeline=basic-aa
omits 0x4e code_of reload prog

printf '%s\r\n' -inline-threshold '"-100000"' > options
for options in -inline-threshold=-100000 '-inlinehint-threshold 5 --inline-threshold=-100000' @options; do
  link $options
  holds '<sum' code_of main prog
done
