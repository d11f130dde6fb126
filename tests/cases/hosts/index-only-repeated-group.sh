#!/bin/bash
# With thinlto-index-only, an object listed in two --start-lib groups keeps the index of its linked copy.
# matrix: thin gold mold latest
source "$TESTS/prelude.sh"

cat > counter.c <<'EOF'
static volatile int count = 40;
__attribute__((noinline)) int increment_count(int step) { return count += step; }
EOF
cat > main.c <<'EOF'
int increment_count(int);
int main(int argc, char **argv) { return increment_count(argc + 1) != 42; }
EOF
$CC -O2 -c -flto=thin main.c counter.c
group=('-Wl,--start-lib' counter.o '-Wl,--end-lib')
$LINK main.o "${group[@]}" "${group[@]}" -Wl,-plugin-opt=thinlto-index-only=modules -o prog
for module in main counter; do
  $CC -O2 -c -x ir $module.o -fthinlto-index=$module.o.thinlto.bc -o $module-native.o
done
$CC main-native.o counter-native.o -o prog
./prog
