#!/bin/bash
# When LLVM loops, crashes or gives up and an input holds invalid IR, the error names that input.
# matrix: full thin
source "$TESTS/prelude.sh"

build_probe
write_program
$CC -O2 -c $LTO main.c answer.c
# LLVM would compile this invalid module, so the probe supplies each kind of failure.
cat > conflict.ll <<'IR'
target datalayout = "e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128"
target triple = "x86_64-pc-linux-gnu"
define void @unused() noinline alwaysinline { ret void }
IR
"$LLVM_DIR/bin/opt" -disable-verify --module-summary="$([[ $MODE == thin ]] && echo 1 || echo 0)" conflict.ll -o conflict.o
probed="$LINK main.o answer.o $(opt load-pass-plugin=$PROBE) -o prog"
for fault in -probe-delay=100000 -probe-fatal "-probe-raise=$(kill -l SEGV)"; do
  fails_with 'conflict.o: its IR is invalid' $probed conflict.o $(opt "$fault")
  [[ ! -e prog ]]
done

# A slow task with valid inputs is left to finish.
$probed $(opt -probe-delay=1600)
check_program prog
