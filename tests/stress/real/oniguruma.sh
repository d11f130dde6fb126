#!/bin/bash
# Oniguruma, a C library of tables and computed gotos, passes its own tests as a shared library and linked in.
# matrix: full thin
# timeout: 1800
source "$TESTS/prelude.sh"
source "$ROOT/stress/real.sh"

open_program oniguruma onig_sys
oniguruma=$SOURCES/oniguruma
printf '#define %s\n' HAVE_{ALLOCA_H,INTTYPES_H,STDINT_H,SYS_TYPES_H} 'SIZEOF_INT 4' \
  'SIZEOF_'{LONG,LONG_LONG,VOIDP}' 8' > config.h
flags=(-I. "-I$oniguruma/src")
library=()
for source in "$oniguruma"/src/*.c; do
  [[ ${source##*/} =~ _data|mktable|koi8.c|regpos ]] || library+=("$source")
done
objects=()
compile "${flags[@]}" -fPIC -fno-semantic-interposition -- "${library[@]}"
$AR rc libonig.a "${objects[@]}"
$LINK -shared "${objects[@]}" -o libonig.so

for test in test_utf8:libonig.a test_back:./libonig.so test_syntax:./libonig.so; do
  objects=()
  compile "${flags[@]}" -- "$oniguruma/test/${test%:*}.c"
  $LINK "${objects[@]}" "${test#*:}" -o check
  ./check > report
  grep -aE 'SUCC: +[1-9][0-9]*, +FAIL: 0, +ERROR: 0' report
done
