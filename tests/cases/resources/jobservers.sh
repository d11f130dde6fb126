#!/bin/bash
# A link takes tokens from a named or an inherited pipe, and returns the same bytes however it ends.
# matrix: gold bfd mold
source "$TESTS/prelude.sh"

build_probe
write_parts
$CC -O2 -c -flto=thin ./*.c
probed="$LINK $(echo ./*.o) $(opt load-pass-plugin=$PROBE -probe-delay=40 jobs=6 time-trace=trace) -o prog"
mkfifo tokens
exec 8<> tokens 9<> tokens
# returned TOKENS: empties the pipe, which held these bytes in any order.
returned() {
  local held=''
  read -rt 0.05 -u 8 held || true
  [[ $(fold -w1 <<< "$held" | sort | tr -d '\n') == "$1" ]] || fail "the jobserver has '$held', not '$1'"
}

export MAKEFLAGS="-j --jobserver-auth=fifo:$PWD/tokens"
$probed
prints 1 most_at_once trace
mv prog serial
printf ab >&9
$probed
prints 3 most_at_once trace
returned ab
cmp serial prog

for ending in -probe-fatal "-probe-raise=$(kill -l SEGV)" "-probe-raise=$(kill -l TERM)"; do
  printf cd >&9
  if $probed $(opt "$ending"); then fail "the link survived $ending"; fi
  returned cd
done

unset MAKEFLAGS
printf + >&9
CARGO_MAKEFLAGS='-j --jobserver-fds=8,9 --jobserver-auth=8,9' $probed
prints 2 most_at_once trace
returned +
cmp serial prog
MAKEFLAGS=--jobserver-auth=fifo:gone $probed
cmp serial prog
