#!/bin/bash
# A hit by a user who does not own an entry keeps it from expiring.
# matrix: thin
source "$TESTS/prelude.sh"

as_other_user() { setpriv --reuid=65534 --regid=65534 --clear-groups "$@"; }
as_other_user test -r "$PLUGIN" -a -x "$PWD" || skip 'cannot run as a second user'
write_program
$CC -O2 -c $LTO main.c answer.c
link=("$CC" -O2 "$LTO" "-fuse-ld=ingot-$LINKER" main.o answer.o '-Wl,-plugin-opt=cache-dir=cache,-plugin-opt=summary')
umask 0
mkdir out
"${link[@]}" -o prog

touch -d '2 days ago' cache/llvmcache-*
holds '2/2 modules' as_other_user "${link[@]}" -o out/prog
check_program out/prog
prints '' find cache -name 'llvmcache-*' -mtime +0

# An entry that the user may only read has its access time updated by the kernel.
touch -m -d '2 days ago' cache/llvmcache-*
ingot cache prune cache --policy prune_after=24h
holds '2/2 modules' "${link[@]}" -o prog
