#!/bin/bash
# A cache directory that starts with an unexpanded `~` is in the home directory.
# matrix: thin
# shellcheck disable=SC2088
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
export HOME=$PWD/home
INGOT_CACHE_DIR='~/cache' $LINK main.o answer.o -o prog
holds '2/2 modules' $LINK main.o answer.o $(opt 'cache-dir=~/cache' summary) -o prog
compgen -G 'home/cache/llvmcache-*'
INGOT_CACHE_DIR='~/cache' ingot cache clear
omits llvmcache- ls home/cache
[[ ! -e '~' ]]
