#!/bin/bash
# jobs=, CPU affinity and memory-limit= each hold tasks back, and none changes the program.
source "$TESTS/prelude.sh"

build_probe
write_parts
$CC -O2 -c -flto=thin ./*.c
probed="$LINK $(echo ./*.o) $(opt load-pass-plugin=$PROBE -probe-delay=60 time-trace=trace) -o prog"
# runs COUNT COMMAND...
runs() {
  "${@:2}"
  prints "$1" most_at_once trace
  [[ -f first ]] || cp prog first
  cmp first prog
}
runs 3 $probed $(opt jobs=3)
jq -r '[.traceEvents[] | select(.name == "Task") | .tid] as $busy | .traceEvents[]
  | select(.name == "thread_name" and (.tid | IN($busy[]))) | .args.name' trace | sort -u > tracks
printf 'ingot worker %d\n' 0 1 2 | diff - tracks

runs 1 $probed $(opt jobs=3 memory-limit=1k)
runs 2 $probed $(opt jobs=3 memory-limit=40m)
one_core=$(taskset -cp $$ | sed 's/.*: //; s/[-,].*//')
runs 1 taskset -c $one_core $probed
runs 1 taskset -c $one_core $probed $(opt jobs=all)
