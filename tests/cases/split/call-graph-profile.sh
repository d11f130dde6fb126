#!/bin/bash
# The call-graph profile is one table with every edge, whether the split comes early or late.
# matrix: full
source "$TESTS/prelude.sh"

cat > main.ll <<'SOURCE'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
@state = global i32 0
define void @leaf() noinline !prof !{!"function_entry_count", i64 500} {
  store volatile i32 1, ptr @state
  ret void
}
define void @middle() noinline !prof !{!"function_entry_count", i64 300} {
  call void @leaf()
  ret void
}
define i32 @main() !prof !{!"function_entry_count", i64 200} {
  call void @middle()
  call void @leaf()
  ret i32 0
}
SOURCE
assemble main.ll main.o
for options in save-temps merge-functions; do
  link_split $LINK main.o -rdynamic $(opt save-temps=prelink split-size=1 $options) -o prog
  ./prog
  llvm-readobj --cg-profile prog.lto.o > profile
  prints 1 grep -c 'CGProfile \[' profile
  awk '$1 == "From:" { from = $2 } $1 == "To:" { to = $2 } $1 == "Weight:" { print from, to, $2 }' profile | sort > actual
  printf '%s\n' 'main leaf 200' 'main middle 200' 'middle leaf 300' | diff - actual
done
