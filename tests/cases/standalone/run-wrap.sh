#!/bin/bash
# `ingot run` replays a link with --wrap, and calls still reach the wrapper.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
echo 'int __real_answer(int); int __wrap_answer(int n) { return __real_answer(n) + 100; }' > wrap.c
$CC -O2 -c $LTO main.c answer.c wrap.c
$LINK main.o answer.o wrap.o -o prog -Wl,--wrap=answer,-plugin-opt=save-temps=resolution
prints 142 ./prog
ingot run @prog.resolution.txt -o replay
$CC replay.* -Wl,--wrap=answer -o again
linked_by_ingot again
prints 142 ./again
