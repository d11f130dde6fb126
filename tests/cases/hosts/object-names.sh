#!/bin/bash
# Maps and errors name each object after its input, and an undefined reference names its function.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

write_program
mkdir source
echo 'void absent(void); __attribute__((noinline)) int answer(int n) { absent(); return n; }' > broken.c
$CC -O2 -c $LTO main.c -o source/main.o
$CC -O2 -c $LTO -fno-inline answer.c broken.c
$AR rcs libanswer.a answer.o
$LINK source/main.o libanswer.a -Wl,-Map=map -o prog
if [[ $MODE == thin ]]; then
  grep -E '/source/main\.o\b' map
  grep -E '/libanswer\.a/answer\.o\b' map
else
  grep -E '/ld-temp\.o\b' map
fi
lacks /proc/ map

fails_with 'undefined.*absent' $LINK source/main.o broken.o -o prog
grep -F answer errors
# mold exits without giving a plugin the chance to add a note.
if [[ $MODE-$LINKER != full-mold ]]; then grep -F broken.c errors; fi
lacks printf errors
omits . $LINK source/main.o broken.o -Wl,--unresolved-symbols=ignore-all -o prog
