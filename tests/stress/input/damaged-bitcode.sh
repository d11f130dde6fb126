#!/bin/bash
# Bitcode that is cut short or has a flipped bit, almost anywhere, never hangs the linker or ends it by a signal.
# matrix: full thin
# timeout: 1800
source "$TESTS/prelude.sh"
source "$ROOT/stress/damage.sh"

# LLVM verifies a module with debug info while it loads it, and no other.
damage_every 7 -g
damage_every 7
