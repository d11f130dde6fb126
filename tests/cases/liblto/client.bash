# shellcheck shell=bash
# Builds client.c once, against LLVM's library. `ours` and `theirs` run that one program.
source "$TESTS/prelude.sh"

$CC -Wall -Werror -I"$ROOT/c-headers" "$TESTS/cases/liblto/client.c" "$LLVM_DIR/lib/libLTO.so" -o client

ours() { LD_LIBRARY_PATH=$STAGE/lib/ingot ./client "$@"; }
theirs() { LD_LIBRARY_PATH=$LLVM_DIR/lib ./client "$@"; }

# global_symbols OBJECT...: the kind and name of each, without the numbers that promotion adds.
global_symbols() {
  llvm-nm --extern-only --format=posix "$@" | awk 'NF > 1 { sub(/\.llvm\.[0-9]+/, "", $1); print $2, $1 }'
}

# compile_program FLAG...: main.o and answer.o, for check_program.
compile_program() {
  write_program
  $CC -O2 "$@" -c main.c answer.c
}

# check_objects OBJECT...: they make that program.
check_objects() {
  $CC "$@" -o prog
  check_program prog
}
