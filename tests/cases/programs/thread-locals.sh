#!/bin/bash
# Global and static thread-locals stay per thread across bitcode, a native object and a shared library.
# matrix: all
source "$TESTS/prelude.sh"

cat > lib.c <<'EOF'
__thread int in_lib = 7;
static __thread int calls;
__attribute__((noinline)) static void note(void) { calls++; }
int lib_add(int n) { note(); in_lib += n; return calls; }
EOF
cat > state.c <<'EOF'
__thread long total = 100;
static __thread char aligned[64] __attribute__((aligned(64)));
__attribute__((noinline)) void state_add(int n) { total += n; aligned[n] += n; }
__attribute__((noinline)) char *state_block(void) { return aligned; }
EOF
cat > native.c <<'EOF'
extern __thread long total;
long native_total(char *block) { return total + (unsigned long)block % 64; }
EOF
cat > main.c <<'EOF'
#include <pthread.h>
#include <stdio.h>
extern __thread int in_lib;
int lib_add(int);
void state_add(int);
char *state_block(void);
long native_total(char *);
static void *work(void *arg) {
  int n = (int)(long)arg;
  state_add(n);
  int calls = lib_add(n);
  printf("%ld %d %d %d\n", native_total(state_block()), state_block()[3], in_lib, calls);
  return 0;
}
int main(void) {
  pthread_t thread;
  work((void *)3);
  pthread_create(&thread, 0, work, (void *)20);
  pthread_join(thread, 0);
  work((void *)3);
}
EOF
$CC -O2 -c $LTO -fPIC lib.c state.c
$CC -O2 -c $LTO main.c
$CC -O2 -c native.c
$LINK -shared lib.o -o libtls.so
$LINK main.o state.o native.o ./libtls.so -pthread -o prog
./prog > got
printf '%s\n' '103 3 10 1' '120 0 27 1' '106 6 13 2' | diff - got
