#!/bin/bash
# Progress shows only on a terminal, only after two seconds, and not with no-progress.
source "$TESTS/prelude.sh"

build_probe
write_program
$CC -O2 -c $LTO main.c answer.c
probed="$LINK main.o answer.o $(opt load-pass-plugin=$PROBE)"
slow="$probed $(opt -probe-delay=2700)"
on_terminal() { TERM=xterm script -qec "stty cols 80 rows 24; $2" --log-timing $1.timing --log-out /dev/null > $1; }
$slow -o piped > piped.out 2>&1 &
on_terminal refused "$slow $(opt no-progress) -o quiet" &
on_terminal shown "$slow -o prog"
wait
prints 42 ./piped
prints 42 ./quiet
lacks . piped.out
lacks . refused
grep -a 'ingot: prog .* 0/1 tasks' shown
# The timing file starts with the seconds until the first output. The bar ends by erasing its line.
read -r silence _ < shown.timing
((${silence%.*} >= 2))
[[ $(tail -c 5 shown) == *$'\e[2K' ]]
