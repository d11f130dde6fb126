#!/bin/bash
# The manual's Makefile, with an index-only link and `ingot backend`, gives a working Lua.
source "$TESTS/prelude.sh"

cp "$("$ROOT/scripts/crate-folder.sh" lua-src)"/lua-5.4.*/*.[ch] .
build_by_recipe lua

# Only what an edit can have changed is compiled again.
echo '/* edited */' >> lutf8lib.c
make LDLIBS=-lm > log
prints 1 grep -c 'ingot backend' log
