#!/bin/bash
# CMake needs LDFLAGS alone, for programs and shared libraries.
# engines: 22
source "$TESTS/prelude.sh"

write_program
cat > CMakeLists.txt <<'RULES'
cmake_minimum_required(VERSION 3.13)
project(example C)
include(CheckIPOSupported)
check_ipo_supported()
add_library(archive STATIC answer.c)
add_library(shared SHARED answer.c)
add_executable(prog main.c)
target_link_libraries(prog archive)
RULES
CC=clang-22 LDFLAGS=-fuse-ld=ingot cmake -B build -G Ninja \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON
cmake --build build
check_program build/prog
linked_by_ingot build/libshared.so
