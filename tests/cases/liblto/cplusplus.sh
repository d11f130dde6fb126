#!/bin/bash
# Both generators link C++ whose files share inline functions, vtables and exceptions.
source "$TESTS/cases/liblto/client.bash"

cat > shared.h <<'SOURCE'
inline int next() { static int count; return ++count; }
inline int start = next();
struct Failure { virtual int code() const { return 40; } virtual ~Failure() {} };
void fail();
SOURCE
cat > main.cpp <<'SOURCE'
#include "shared.h"
extern "C" int printf(const char *, ...);
int main() { try { fail(); } catch (const Failure &failure) { printf("%d\n", failure.code() + next() - start); } }
SOURCE
printf '#include "shared.h"\nvoid fail() { next(); throw Failure(); }\n' > fail.cpp
$CXX -O2 -g -flto=thin -c main.cpp fail.cpp
for library in theirs ours; do
  $library add main.o add fail.o preserve main compile $library.o
  $library thin-add main.o thin-add fail.o thin-pic 1 thin-preserve main thin-process $library
  for objects in $library.o "${library}0.o ${library}1.o"; do
    $CXX $objects -o prog
    prints 42 ./prog
    global_symbols $objects >> $library.txt
  done
done
linked_by_ingot prog
# The compiler marks `start` as used, and we leave such a symbol global.
diff <(grep -v " start" theirs.txt) <(grep -v " start" ours.txt)
