#!/bin/bash
# Archive members that share one name all link, an unneeded member stays out, and the archive may be listed twice.
# matrix: all
source "$TESTS/prelude.sh"

mkdir a b c d
cat > a/util.c <<'EOF'
int second(int);
int first(int n) { return second(n) + 1; }
EOF
cat > b/util.c <<'EOF'
int second(int n) { return n * 10; }
EOF
cat > c/util.c <<'EOF'
int third(int n) { return n * 70; }
EOF
cat > d/util.c <<'EOF'
#include <stdio.h>
int nowhere(void);
__attribute__((constructor)) static void announce(void) { printf("unneeded %d\n", nowhere()); }
int optional(void) { return 5; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
int first(int), third(int);
int optional(void) __attribute__((weak));
int main(int argc, char **argv) { printf("%d %d %d\n", first(argc), third(argc), optional ? optional() : -1); }
EOF
for dir in a b c d; do (cd $dir && $CC -O2 -c $LTO util.c); done
$CC -O2 -c $LTO main.c
$AR qcs libutil.a b/util.o d/util.o a/util.o c/util.o
for archives in libutil.a 'libutil.a libutil.a'; do
  $LINK main.o $archives -o prog
  ./prog > got
  echo '11 70 -1' | diff - got
done
