#!/bin/bash
# `ingot run` replays a save-temps link, with its archive members and odd names.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c -o 'my, "main".o'
$CC -O2 -c $LTO answer.c
$AR rc lib.a answer.o
$LINK 'my, "main".o' lib.a -o prog -Wl,-plugin-opt=save-temps
rm answer.o
ingot run @prog.resolution.txt -o replay
$CC replay.* -o again
check_program again
