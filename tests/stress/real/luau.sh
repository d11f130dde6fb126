#!/bin/bash
# Luau, about a hundred C++ files, compiles a script and runs it interpreted and as native code.
# matrix: full thin
# timeout: 1800
source "$TESTS/prelude.sh"
source "$ROOT/stress/real.sh"

open_program luau luau0-src
luau=$SOURCES/luau
flags=(-std=c++17 -fno-math-errno "-I$luau/VM/src")
for folder in "$luau"/*/include; do flags+=("-I$folder"); done
objects=()
compile "${flags[@]}" -- "$ROOT/stress/programs/luau_main.cpp" \
  "$luau"/{Ast,Bytecode,CodeGen,Common,Compiler,VM}/src/*.cpp

$LINKXX "${objects[@]}" -o luau
./luau > got
results='75025 9592 99991 338350 61680 7 time-link'
printf '%s\n' "$results" "$results" "script:1: Expected identifier when parsing variable name, got '='" | diff - got
