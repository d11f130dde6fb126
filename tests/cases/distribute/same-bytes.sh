#!/bin/bash
# With `ingot` as the jobs' compiler, a distributed link has the bytes of one in process.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

write_program
cat > 'öther "one".c' <<'SOURCE'
static int calls;
__attribute__((noinline)) static int count(int n) { return calls += n; }
__attribute__((used)) int other(int n) { return count(n) * count(n + 1); }
SOURCE
$CC -O2 -g -c $LTO ./*.c
$AR rc lib.a answer.o
mkdir 'öut put'
args=(main.o "$PWD/öther \"one\".o" lib.a '-Wl,-plugin-opt=split-size=1' -o 'öut put/prog')

for flags in -O2 '-O3 -gsplit-dwarf -Wl,-plugin-opt=-inline-threshold=5'; do
  read -ra words <<< "$flags"
  $LINK "${args[@]}" "${words[@]}"
  mv 'öut put' local
  mkdir 'öut put'
  : > sent
  before=$(ls)
  distribute $LINK "${args[@]}" "${words[@]}"
  (($(wc -l < sent) >= 2))
  diff -r local 'öut put'
  prints "$before" ls
  prints 42 'öut put/prog'
  rm -r local 'öut put'/*
done
