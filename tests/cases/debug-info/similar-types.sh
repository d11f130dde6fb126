#!/bin/bash
# Types that have the same name, line and size stay apart when they differ in a member, however distant.
# matrix: split
source "$TESTS/prelude.sh"

cat > types.h <<'EOF'
struct leaf { VALUE value; };
struct branch { struct root *root; struct leaf *leaf; };
struct root { struct branch *branch; };
#define VECTOR(type) struct { type *items; }
struct owner { VECTOR(struct owner) *children; VECTOR(struct root) *roots; };
EOF
cat > tree.c <<'EOF'
#include "types.h"
static struct leaf leaf = {1};
static struct branch branch = {0, &leaf};
struct root ROOT = {&branch};
struct owner OWNER;
// The function with this body is inlined into the other file's functions.
int READ(struct root *root) { return root->branch->leaf->value + !OWNER.roots; }
int OTHER(struct root *);
__attribute__((noinline)) int FIRST(void) { return READ(&ROOT) + OTHER(&ROOT); }
__attribute__((noinline)) int SECOND(void) { return READ(&ROOT) - OTHER(&ROOT); }
EOF
for names in 'int float' 'float int'; do
  read -r own other <<< "$names"
  $CC -O2 -g -fPIC -fno-semantic-interposition -c $LTO tree.c -o $own.o -DVALUE=$own -DOTHER=read_$other \
    -DROOT=${own}_root -DOWNER=${own}_owner -DREAD=read_$own -DFIRST=first_$own -DSECOND=second_$own
done
link_split $LINK -shared -Wl,-Bsymbolic int.o float.o -o library.so
llvm-dwarfdump --verify --quiet library.so
gdb -nx -batch -ex 'whatis int_root.branch->leaf->value' -ex 'whatis float_root.branch->leaf->value' \
  -ex 'whatis int_owner.children->items' -ex 'whatis int_owner.roots->items' library.so > actual
printf 'type = %s\n' int float 'struct owner *' 'struct root *' | diff - actual
# Each of the two units has its own definition, and no more.
llvm-dwarfdump --name=leaf library.so > dump
prints 2 grep -c DW_TAG_structure_type dump
