#!/bin/bash
# Without descriptors, a temporary folder or disk space, a link works if it can and else says why not.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

write_program
for number in {1..40}; do echo "__attribute__((used)) int f$number(int n) { return n * $number; }"; done > many.c
$CC -O2 -c $LTO main.c answer.c many.c
mkdir out small
link=("$CC" -O2 "$LTO" "-fuse-ld=ingot-$LINKER" main.o answer.o many.o '-Wl,-plugin-opt=split-size=1' -o out/prog)

works() {
  "$@"
  linked_by_ingot out/prog
  prints 42 out/prog
  rm out/prog
}
refuses() {
  fails_with "$@"
  prints '' ls -A out
}
few_descriptors=(prlimit --nofile=32:32)

# The objects then go beside the output.
works env TMPDIR=/nonexistent "${link[@]}"
prints '' ls -A out
works "${few_descriptors[@]}" "${link[@]}"

bwrap --dev-bind / / true || skip 'cannot make a small file system here'
# Runs a command with a few pages of disk in `small`, and lists what it leaves there in `left`.
# shellcheck disable=SC2016
small_disk=(bwrap --dev-bind / / --size 8192 --tmpfs "$PWD/small"
  bash -c '"$@"; status=$?; ls -A small > left; exit $status' -)
works "${small_disk[@]}" env TMPDIR=small "${link[@]}"
prints '' cat left
refuses 'small/.*free some space' "${small_disk[@]}" env TMPDIR=small "${link[@]}" -o small/prog
prints '' cat left
refuses 'small/.*free some space' "${small_disk[@]}" "${link[@]}" -Wl,-plugin-opt=obj-path=small/object
prints '' cat left
works "${small_disk[@]}" "${link[@]}" -Wl,-plugin-opt=cache-dir=small
lacks 'tmp' left

# mold maps its output, and recognises a full disk by the address of the SIGBUS.
echo '__attribute__((used, retain)) const char large[1 << 20] = {1};' > large.c
$CC -c large.c
if "${small_disk[@]}" "${link[@]}" large.o -o small/prog &> errors; then fail 'the output fit'; fi
grep -E 'Disk full\?|No space left' errors
