#!/bin/bash
# `ingot cache` measures, prunes and empties a cache, and leaves other files alone.
# matrix: thin
source "$TESTS/prelude.sh"

write_program
$LINK main.c answer.c -o prog -Wl,-plugin-opt=cache-dir=cache
echo keep > cache/notes
prints "holds 2 entries, $(cat cache/llvmcache-* | wc -c) bytes" ingot cache stats cache
prints 'deleted 0 entries, 0 bytes' ingot cache prune cache
ingot cache prune cache --policy cache_size_files=1 | grep '^deleted 1 entry'
INGOT_CACHE_DIR=cache ingot cache clear | grep '^deleted 1 entry'
prints 'holds 0 entries, 0 bytes' ingot cache stats cache
prints keep cat cache/notes

fails_with "unknown key 'size'" ingot cache prune cache --policy size=1
fails_with FOLDER ingot cache stats
fails_with 'cache/notes' ingot cache stats cache/notes
