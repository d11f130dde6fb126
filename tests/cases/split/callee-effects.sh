#!/bin/bash
# A static is not reloaded after a call that cannot touch it, whichever partition has the callee.
# matrix: full
source "$TESTS/prelude.sh"

cat > limit.c <<'SOURCE'
static int limit;
void set_limit(int value) { limit = value; }
int get_limit(void) { return limit; }
SOURCE
cat > main.c <<'SOURCE'
int get_limit(void);
int status;
__attribute__((noinline)) void clear(int *address) { *address = status++; }
int get_difference(int *address) { int before = get_limit(); clear(address); return get_limit() - before; }
int main(void) { return 0; }
SOURCE
$CC -O2 -c $LTO limit.c main.c
inputs=(main.o limit.o '-Wl,-u,get_difference,-u,set_limit')
$LINK "${inputs[@]}" $(opt no-split) -o whole
link_split $LINK "${inputs[@]}" $(opt split-size=1) -o split
omits '<limit>' code_of get_difference whole
omits '<limit' code_of get_difference split
