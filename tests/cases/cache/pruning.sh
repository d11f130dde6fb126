#!/bin/bash
# Pruning keeps to the policy, drops what was unused longest, and leaves other files alone.
# matrix: thin
source "$TESTS/prelude.sh"

write_parts
$CC -O2 -c $LTO ./*.c
link() { $LINK ./*.o $(opt cache-dir=cache summary "$@") -o prog; }
entries() { find cache -maxdepth 1 -type f -name 'llvmcache-*' | wc -l; }
mkdir -p cache/llvmcache-folder
others=(cache/notes.txt cache/llvmcache-folder/llvmcache-inner outside)
touch -d '1 year ago' "${others[@]}"
ln -s ../outside cache/llvmcache-link

link O1
touch -d '2 hours ago' cache/llvmcache-[0-9a-f][0-9a-f][0-9a-f]*
link O2 cache-policy=prune_after=1h
prints 14 entries
link O2 cache-policy=prune_after=3h:prune_interval=0s:cache_size_files=7
prints 7 entries
holds '7/7 modules' link O2
touch -d '2 hours ago' cache/llvmcache-[0-9a-f][0-9a-f][0-9a-f]*
link O1 cache-policy=prune_after=1h:prune_interval=0s
prints 7 entries
holds '7/7 modules' link O1 cache-policy=prune_interval=0s:cache_size_bytes=1
prints 0 entries
ls "${others[@]}" cache/llvmcache-link

# LLVMgold may share the folder.
$CC -O2 $LTO -fuse-ld=gold ./*.o -Wl,-plugin-opt=cache-dir=cache -o theirs
prints 7 entries
link O2 cache-policy=prune_interval=0s:cache_size_bytes=1
ingot cache clear cache
prints 7 entries
