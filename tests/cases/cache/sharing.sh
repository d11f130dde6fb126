#!/bin/bash
# Eight links that share one folder, and prune it all the while, each get the right program.
# matrix: full thin split
source "$TESTS/prelude.sh"

write_parts
$CC -O2 -c $LTO ./*.c
for level in 1 2; do $LINK ./*.o -O$level -o fresh$level; done
links=()
for n in {1..8}; do
  for _ in 1 2 3; do
    $LINK ./*.o -O$((n % 2 + 1)) $(opt cache-dir=cache cache-policy=prune_interval=0s:cache_size_files=5) -o prog$n >> messages 2>&1
    cmp fresh$((n % 2 + 1)) prog$n
  done &
  links+=($!)
done
for process in "${links[@]}"; do wait "$process"; done
lacks . messages
(($(compgen -G 'cache/llvmcache-*' | wc -l) <= 5))
