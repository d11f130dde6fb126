#!/bin/bash
# The demo shows calls that are there without LTO and gone with Ingot.
# engines: 22
source "$TESTS/prelude.sh"

cp -al "$STAGE" prefix
"$ROOT/examples/demo/run.sh" prefix > output
FileCheck "$0" < output
# CHECK: main calls: scale area printf{{$}}
# CHECK: main calls: printf{{$}}
# CHECK: The area is 42.
# CHECK: Linked by: Ingot
# CHECK: <main>:
# CHECK: 0x2a
