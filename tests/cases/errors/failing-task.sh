#!/bin/bash
# A task that fails, crashes or is interrupted ends the link with no output and nothing left behind.
# matrix: thin gold bfd mold
source "$TESTS/prelude.sh"

build_probe
write_program
echo 'int answer(int n) { __asm__("nonsense"); return n; }' > bad.c
$CC -O2 -c $LTO main.c answer.c bad.c
fails_with 'while compiling (ld-temp|bad|main).o.*(nonsense|invalid instruction)' $LINK main.o bad.o -o prog
[[ ! -e prog ]]
probed="$LINK main.o answer.o $(opt load-pass-plugin=$PROBE) -o prog"
fails_with 'while compiling .*\.o: .*the probe gave up' $probed $(opt -probe-fatal)
[[ ! -e prog ]]
fails_with 'while working on .*\.o: LLVM crashed' $probed $(opt "-probe-raise=$(kill -l SEGV)")
[[ ! -e prog ]]
if $probed $(opt "-probe-raise=$(kill -l TERM)"); then fail 'an interrupted link succeeded'; fi
[[ ! -e prog ]]
