#!/bin/bash
# Common symbols merge to the largest size and the largest alignment, and yield to an initialised definition.
# matrix: all latest
source "$TESTS/prelude.sh"

case $($LINK -Wl,--version) in mold\ 1.*) skip "mold 1.x keeps the first common's size even without LTO" ;; esac

cat > small.c <<'EOF'
int pool[2] __attribute__((aligned(256)));
int tentative;
int pool_head(void) { return pool[0] + tentative; }
EOF
cat > large.c <<'EOF'
int pool[300];
int tentative = 50;
void fill(int n) { for (int i = 0; i < 300; i++) pool[i] = n + i; }
EOF
cat > main.c <<'EOF'
#include <stdio.h>
extern int pool[];
int pool_head(void);
void fill(int);
int *volatile view = pool;
int main(int argc, char **argv) {
  fill(argc + 6);
  printf("%d %d %lu\n", pool_head(), view[299], (unsigned long)view % 256);
}
EOF
$CC -O2 -c $LTO -fcommon small.c large.c main.c
for inputs in 'large.o small.o' 'small.o large.o'; do
  $LINK main.o $inputs -o prog
  llvm-nm -P -t d prog | grep -E '^pool[ .]' | cut -d' ' -f4 > size
  echo 1200 | diff - size
  ./prog > got
  echo '57 306 0' | diff - got
done
