#!/bin/bash
# A function that the link leaves unchanged skips passes only if it was compiled at the link's level.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > sum.c <<'EOF'
int weigh(const char *);
int sum(const char **words, int n) {
  int total = 0;
  for (int i = 0; i < n; i++) total += weigh(words[i]);
  return total;
}
void add(int *restrict target, int *restrict source, int count) { while (count--) *target++ += *source++; }
EOF
# relink COMPILE_LEVEL FLAG...: logs the passes.
relink() {
  $CC "$1" -fPIC -c $LTO sum.c
  $LINK -shared sum.o -Wl,-plugin-opt=debug-pass-manager "${@:2}" -o libsum.so
}
numbering='Running pass: GVNPass on sum'

omits "$numbering" relink -O2
holds "$numbering" relink -O1
holds "$numbering" relink -O2 -Wl,-plugin-opt=O3
holds "$numbering" relink -O2 -Wl,-plugin-opt=no-pass-skipping
holds "$numbering" relink -O2 -Wl,-plugin-opt=exact-pipeline
holds "$numbering" relink -O2 -Wl,-plugin-opt=-enable-load-pre=false
