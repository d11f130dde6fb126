#!/bin/bash
# LevelDB, a threaded C++ library, passes its own tests when linked from an archive.
# matrix: full thin
# timeout: 1800
source "$TESTS/prelude.sh"
source "$ROOT/stress/real.sh"

open_program leveldb leveldb-sys
leveldb=$SOURCES/deps/leveldb-1.22
flags=(-std=c++11 -fno-exceptions -fno-rtti -DLEVELDB_PLATFORM_POSIX -DLEVELDB_HAS_PORT_CONFIG_H=0
  -DLEVELDB_IS_BIG_ENDIAN=0 "-I$leveldb" "-I$leveldb/include")
library=()
for source in "$leveldb"/{db,helpers/memenv,table,util}/*.cc; do
  [[ ${source##*/} =~ _test|_bench|_windows|leveldbutil ]] || library+=("$source")
done
objects=()
compile "${flags[@]}" -- "${library[@]}"
$AR rc libleveldb.a "${objects[@]}"

for test in db/corruption_test db/log_test table/table_test; do
  objects=()
  compile "${flags[@]}" -- "$leveldb/$test.cc"
  $LINKXX "${objects[@]}" libleveldb.a -o check
  TEST_TMPDIR=$PWD ./check &> report
  grep -E '^==== PASSED [1-9][0-9]* tests' report
done
