#!/bin/bash
# Bitcode that is cut short or has a flipped bit never hangs the linker or ends it by a signal.
# matrix: full thin
source "$TESTS/prelude.sh"
source "$ROOT/stress/damage.sh"

damage_every 83 -g

# The file ends with its symbol table, whose offsets LLVM does not check.
size=$(wc -c < answer.o)
for ((at = size - 257; at < size; at += 4)); do
  cp answer.o damaged.o
  printf '\177' | dd of=damaged.o bs=1 seek=$at conv=notrunc status=none
  link_damaged "a large number at $at" || true
done
