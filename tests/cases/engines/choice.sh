#!/bin/bash
# A link gets the oldest engine that reads every input, wherever that input is, and holds one LLVM.
# matrix: thin gold bfd mold
# engines: 23
source "$TESTS/cases/engines/both.bash"

write_program
$OLD_CC -O2 -c $LTO main.c answer.c
$CC -O2 -c $LTO answer.c -o new.o
$CC -O2 -c $LTO -ffat-lto-objects answer.c -o fat.o
$AR rc libnew.a new.o
echo 'INPUT(libnew.a)' > script

# check_engine MAJOR ARGUMENT...
check_engine() {
  rm -f loaded.*
  LD_DEBUG=files LD_DEBUG_OUTPUT=loaded $ANY_LINK "${@:2}" -o prog
  LLVM_MAJOR=$1 check_program prog
  # A restart keeps the process ID, so count the libraries between two starts of the linker.
  prints 1 awk '/transferring control/ { count = 0 } /calling init: .*libLLVM/ && ++count > most { most = count }
    END { print most }' loaded.*
}
check_engine 22 main.o answer.o
check_engine 23 new.o main.o
check_engine 23 main.o new.o
check_engine 23 main.o -L. -lnew
check_engine 23 main.o script
# mold links the native code of a fat object.
[[ $LINKER == mold ]] || check_engine 23 main.o fat.o -ffat-lto-objects
check_engine 23 main.o answer.o $(opt llvm-version=23)
INGOT_OPTIONS=llvm-version=23 check_engine 23 main.o answer.o $(opt llvm-version=22)
holds 'on LLVM 23\.' $ANY_LINK main.o new.o $(opt summary) -o prog

rm prog
fails_with 'new.o: .*from LLVM 23.*uses LLVM 22.*drop any llvm-version=' $ANY_LINK main.o new.o $(opt llvm-version=22) -o prog
fails_with "llvm-version=21.*not installed.*LLVM 22, LLVM 23" $ANY_LINK main.o answer.o $(opt llvm-version=21) -o prog
fails_with "llvm-version=new.*major version" $ANY_LINK main.o answer.o $(opt llvm-version=new) -o prog
[[ ! -e prog ]]
