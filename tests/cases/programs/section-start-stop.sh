#!/bin/bash
# Every entry placed in a named section appears exactly once between __start_ and __stop_, with --gc-sections too.
# matrix: all
source "$TESTS/prelude.sh"

cat > entry.h <<'EOF'
struct entry { int (*run)(void); long weight; };
#define ENTRY(name, value)                       \
  static int name##_run(void) { return value; }  \
  __attribute__((used, section("registry"))) static struct entry name = {name##_run, value}
EOF
cat > one.c <<'EOF'
#include "entry.h"
ENTRY(alpha, 1);
ENTRY(beta, 10);
EOF
cat > two.c <<'EOF'
#include "entry.h"
ENTRY(alpha, 100);
static int visible_run(void) { return 1000; }
/* Neither marked used nor referred to by name. */
__attribute__((section("registry"))) struct entry visible = {visible_run, 1000};
EOF
cat > native.c <<'EOF'
#include "entry.h"
ENTRY(alpha, 10000);
EOF
cat > main.c <<'EOF'
#include <stdio.h>
#include "entry.h"
extern struct entry __start_registry[], __stop_registry[];
int main(void) {
  long count = 0, ran = 0, weight = 0;
  for (struct entry *e = __start_registry; e < __stop_registry; e++)
    count++, ran += e->run(), weight += e->weight;
  printf("%ld %ld %ld\n", count, ran, weight);
}
EOF
$CC -O2 -c $LTO one.c two.c main.c
$CC -O2 -c native.c
for gc in --no-gc-sections --gc-sections; do
  $LINK main.o one.o native.o two.o -Wl,$gc -o prog
  ./prog > got
  echo '5 11111 11111' | diff - got
done
