#!/bin/bash
# A C++ program with exceptions, thread-locals and outlined atomics is split, linked for AArch64 and run.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

cat > count.cpp <<'EOF'
thread_local int calls = 40;
static int total;
int count(int n) {
  if (n < 0) throw n;
  return __atomic_add_fetch(&total, n, __ATOMIC_SEQ_CST) + calls++;
}
EOF
cat > main.cpp <<'EOF'
extern "C" int printf(const char *, ...);
int count(int);
int main(int argc, char **) {
  try {
    printf("%d ", count(argc + 1));
    count(-argc);
  } catch (int thrown) {
    printf("%d\n", thrown);
  }
}
EOF
target=--target=aarch64-linux-gnu
run() { qemu-aarch64 -L /usr/aarch64-linux-gnu "$@"; }
$CXX $target -O2 -c $LTO -fPIC count.cpp main.cpp
$LINKXX $target main.o count.o $(opt split-size=1) -o prog
prints '42 -1' run ./prog
$LINKXX $target -shared count.o -o libcount.so
$LINKXX $target main.o ./libcount.so -o prog
prints '42 -1' run ./prog

# On this target, a library's data and code agree on the address of its own function.
cat > table.c <<'END'
__attribute__((noinline)) int handler(int n) { return n + 1; }
__attribute__((noinline)) int other(int n) { return n * 3; }
int (*table[])(int) = {other, handler};
int is_default(void) { return table[1] == handler; }
END
echo 'int handler(int), is_default(void), (*volatile kept)(int);
int main(void) { kept = handler; return !is_default(); }' > user.c
$LINK $target -fPIC -fno-semantic-interposition -shared table.c $(opt split-size=1) -o table.so
$CC $target -fno-pic -no-pie user.c ./table.so -o prog
run ./prog

$CXX -O2 -c $LTO count.cpp -o x86.o
fails_with 'x86.o' $LINKXX $target main.o x86.o -o prog
