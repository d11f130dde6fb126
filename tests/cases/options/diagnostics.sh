#!/bin/bash
# The options that log, count, time and verify each do so, and a plain link prints nothing.
# matrix: full thin
source "$TESTS/prelude.sh"

write_program
$CC -O2 -c $LTO main.c answer.c
link() { $LINK main.o answer.o $(opt "$@") -o prog; }
omits . link O2
holds 'Running pass: InlinerPass' link debug-pass-manager
holds '^pipeline-passes: .*inline' link -print-pipeline-passes
holds 'Pass execution timing report' link -time-passes
link stats-file=stats
jq -e 'type == "object"' stats

events() { link time-trace=trace time-trace-granularity=$1 && jq '[.traceEvents[] | select(.name == "InstCombinePass")] | length' trace; }
(($(events 0) > 0))
prints 0 events 100000000

# Only the verifier minds this attribute.
cat > invalid.ll <<'EOF'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
define i32 @answer(i32 %n) #0 {
  ret i32 42
}
attributes #0 = { "frame-pointer"="sideways" }
EOF
llvm-as --disable-verify invalid.ll -o answer.o
fails_with 'IR is invalid.*frame-pointer' link verify lto-newpm-passes=no-op-module
link verify disable-verify lto-newpm-passes=no-op-module disable-output
