#!/bin/bash
# The library exports what LLVM's does and the header declares, and serves LLVM's clients.
source "$TESTS/cases/liblto/client.bash"

exports() { llvm-nm --dynamic --defined-only --format=just-symbols "$1" | sed 's/@.*//' | grep -v '^LLVM_2' | sort; }
exports "$LLVM_DIR/lib/libLTO.so" > api
prints 79 grep -c . api
diff <(sort api - <<< onload) <(exports "$PLUGIN")

$CC -E -P "$ROOT/c-headers/ingot-lto.h" | grep -oE '\b(thin)?lto_\w+\(' | tr -d '(' | sort | diff api -

# Our declarations must agree with LLVM's, so the compiler gets both, with LLVM's types.
{
  echo '#include <llvm-c/lto.h>'
  sed -n '/-- The library --/,/^#ifdef __cplusplus/p' "$ROOT/c-headers/ingot-lto.h" | sed '$d'
  grep -oE 'LTO_[A-Z_]+ = \w+' "$ROOT/c-headers/ingot-lto.h" | sed -E 's/(.*) = (.*)/_Static_assert(\1 == \2, "");/'
} > both.c
$CC -Werror -fsyntax-only -I"$LLVM_DIR/include" both.c
$CXX -Werror -fsyntax-only -x c++ "$ROOT/c-headers/ingot-lto.h"

holds "^LLVM version $LLVM_MAJOR\.[0-9.]+ \(Ingot $VERSION\)$" ours version
diff <(theirs runtime) <(ours runtime)
# The loader has nothing to say about versions, unless GNU ld linked the library.
if readelf -p .comment "$PLUGIN" | grep -q LLD; then prints '' eval 'ours 2>&1'; fi
