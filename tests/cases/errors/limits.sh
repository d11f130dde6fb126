#!/bin/bash
# Past each stated limit a link is refused quickly, and at the limit it works, in little memory.
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
capped() { prlimit --data=$((2 << 30)) --cpu="$1" "${@:2}"; }

for option in {jobs,lto-partitions}={4097,99999999999999999999,-1}; do
  fails_with "$option.* to 4096" capped 2 $LINK main.o answer.o "-Wl,-plugin-opt=$option" -o out
  [[ ! -e out ]]
done
for option in jobs=4096 'jobs=2,-plugin-opt=lto-partitions=4096'; do
  capped 30 $LINK main.o answer.o -Wl,-plugin-opt=$option -o prog
  prints 42 ./prog
done

echo @loop > loop
fails_with loop capped 2 ld.ingot @loop
# Each file names the next one twice, so the words would double forty times.
for level in {1..40}; do echo "@double$((level + 1)) @double$((level + 1))" > double$level; done
echo main.o > double41
fails_with 'double.*2000' capped 2 ld.ingot @double1
for level in {1..70}; do echo "@deep$((level + 1))" > deep$level; done
fails_with 'deep.*64' capped 2 ld.ingot @deep1
truncate -s 1G huge
fails_with 'huge.*256' capped 2 ld.ingot @huge
