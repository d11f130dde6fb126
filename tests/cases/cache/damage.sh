#!/bin/bash
# Damaged entries, a kill in mid-write, and a folder that is full, read-only or a file cost only time.
# matrix: full thin split
source "$TESTS/prelude.sh"

write_parts
$CC -O2 -g -c $LTO ./*.c
$LINK ./*.o -o fresh
# relinks COMMAND...: the link, run under the command, is silent and right.
relinks() {
  omits . "$@" $LINK ./*.o $(opt cache-dir=cache) -o prog
  cmp fresh prog
}
relinks env
entries=(cache/llvmcache-*)
for entry in "${entries[@]}"; do printf damage | dd of=$entry bs=1 seek=200 conv=notrunc status=none; done
relinks env
truncate -s 100 "${entries[@]}"
relinks env
for entry in "${entries[@]:1}"; do cp "${entries[0]}" $entry; done
relinks env
holds 'Cache hits: (1/1 links|0/0 links, 7/7)' $LINK ./*.o $(opt cache-dir=cache summary) -o prog

# Passing the limit on a file's size is a deadly signal, which comes in the middle of a write.
rm -r cache
if (ulimit -c 0 -f 1 && $LINK ./*.o $(opt cache-dir=cache) -o prog 2> /dev/null); then fail 'the link was not killed'; fi
compgen -G 'cache/llvmcache-unfinished-*'
relinks env
touch -d '2 hours ago' cache/llvmcache-unfinished-*
$LINK ./*.o $(opt cache-dir=cache cache-policy=prune_interval=0s) -o prog
omits unfinished ls cache

mv cache warm
touch cache
relinks env
rm cache

# Mounts refuse even root.
bwrap --dev-bind / / true || skip 'this machine allows no private mounts'
mkdir cache
relinks bwrap --dev-bind / / --ro-bind warm "$PWD/cache"
relinks bwrap --dev-bind / / --ro-bind cache "$PWD/cache"
# shellcheck disable=SC2016
relinks bwrap --dev-bind / / --size 8192 --tmpfs "$PWD/cache" bash -c '"$@" && ! ls cache | grep unfinished' full
