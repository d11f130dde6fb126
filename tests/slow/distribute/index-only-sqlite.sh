#!/bin/bash
# The manual's Makefile, with an index-only link and `ingot backend`, gives a working SQLite.
# timeout: 600
source "$TESTS/prelude.sh"

cp "$("$ROOT/scripts/crate-folder.sh" libsqlite3-sys)"/sqlite3/sqlite3.[ch] .
build_by_recipe sqlite
