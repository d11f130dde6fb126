#!/bin/bash
# The thin generator reuses objects from its cache, and prunes it as the client says.
source "$TESTS/cases/liblto/client.bash"

compile_program -flto=thin
link() { ours "$@" thin-add main.o thin-add answer.o thin-preserve main thin-process out; }
entries() { find cache -name 'llvmcache-*' -printf '%i\n' | sort; }
count() { entries | wc -l; }

link thin-cache cache thin-interval -1 thin-files 1
entries > first
prints 2 count
link thin-options -legacy-thinlto-cache-dir=cache thin-interval 0 thin-files 0 thin-megabytes 1
entries | diff first -
check_objects out0.o out1.o

touch -d '1 hour ago' cache/llvmcache-old
link thin-cache cache thin-interval 0 thin-expiry 60
prints 2 count
link thin-cache cache thin-options '-legacy-thinlto-cache-pruning-interval=0 -legacy-thinlto-cache-max-size-files 1'
prints 1 count
link thin-cache cache thin-interval 0 thin-bytes 1
prints 0 count
