#!/bin/bash
# Make's built-in rules need LDFLAGS alone, with a bitcode archive too.
# matrix: full thin
# engines: 22
source "$TESTS/prelude.sh"

write_program
cat > Makefile <<'RULES'
main: main.o libanswer.a
libanswer.a: answer.o ; $(AR) rcs $@ $^
RULES
make -j2 CC=clang-22 AR=llvm-ar-22 CFLAGS="-O2 $LTO" LDFLAGS="-O2 $LTO -fuse-ld=ingot"
check_program main
