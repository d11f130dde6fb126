#!/bin/bash
# save-temps keeps the jobs, under names that repeat. A partition is compiled only if it is intact.
source "$TESTS/prelude.sh"

write_program
$CC -O2 -fno-inline -c $LTO main.c answer.c
args=(main.o answer.o -o prog '-Wl,-plugin-opt=lto-partitions=2,-plugin-opt=save-temps')
distribute $LINK "${args[@]}"
cp -r prog.ingot-jobs first
distribute $LINK "${args[@]}"
diff -r first prog.ingot-jobs
prints "$(realpath "$INGOT")" jq -r '.common.args[0]' first/jobs.json

: > sent
ingot run @prog.resolution.txt -o replay --plugin-opt=lto-partitions=2 \
  -dtlto-distributor=local-distributor -dtlto-distributor-arg=sent
prints 2 grep -c . sent
$CC replay.* -o again
prints 42 ./again

echo damage >> "$(jq -r '.jobs[0].inputs[0]' first/jobs.json)"
fails_with 'not what the link sent' local-distributor sent first/jobs.json
