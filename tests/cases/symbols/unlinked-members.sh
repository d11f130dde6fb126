#!/bin/bash
# The constructors of an archive member run exactly if the member is linked.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

member() {
  echo "int printf(const char *, ...); __attribute__((constructor)) static void say(void) { printf(\"$1 \"); } $2" > $1.c
  $CC -O2 -c -fcommon $LTO $1.c
}
member nameless ''
member unused 'int unused(void) { return 1; }'
member tentative 'int shared;'
member yielding '__attribute__((weak)) int choice(void) { return 1; }'
member used 'int used(void) { return 2; }'
member strong 'int choice(void) { return 40; }'
echo 'int printf(const char *, ...), used(void), choice(void), shared;
int main(void) { printf("%d\n", used() + choice() + shared); }' > main.c
$CC -O2 -c -fcommon $LTO main.c
# check WORDS INPUT...: the order of constructors is another case's concern.
check() {
  $LINK main.o "${@:2}" -o prog
  prints "$1" bash -c "./prog | tr ' ' '\n' | sort | xargs"
  omits ingot llvm-nm prog
}
for kind in rcs rcsT; do
  for first in nameless unused yielding; do
    echo "$kind, $first first"
    rm -f libparts.a
    $AR $kind libparts.a $first.o used.o
    check '42 strong used' strong.o -L. -lparts
  done
  # The member is fetched for its one symbol, which a later file then overrides.
  if [[ $LINKER != mold ]]; then check '42 strong used yielding' -L. -lparts strong.o; fi
  rm libparts.a
  $AR $kind libparts.a nameless.o tentative.o yielding.o used.o
  check '42 strong used' strong.o -L. -lparts
  check '42 nameless strong tentative used yielding' strong.o -L. -Wl,--whole-archive -lparts -Wl,--no-whole-archive
done
$LINK -r main.o strong.o libparts.a -o all.o
omits ingot llvm-nm all.o
