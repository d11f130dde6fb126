#!/bin/bash
# A pass plugin is told the phase and the level, takes options, and sees each module whole.
# matrix: full thin default split
source "$TESTS/prelude.sh"

build_probe
cat > parts.c <<'EOF'
volatile int sink;
__attribute__((noinline)) int first(void) { return sink++; }
__attribute__((noinline)) int second(void) { return sink--; }
EOF
echo 'int first(void), second(void); int main(void) { return first() + second() - 1; }' > main.c
$CC -O2 -c $LTO main.c parts.c
cp "$PROBE" probe.so
$LINK main.o parts.o -O3 $(opt load-pass-plugin=probe.so -probe-list) -o prog 2>&1 | sort > seen
./prog
if [[ $MODE == full ]]; then
  echo 'full O3: main first second' | diff - seen
else
  printf '%s\n' 'thin O3: first second' 'thin O3: main' | diff - seen
fi
