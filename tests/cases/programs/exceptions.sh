#!/bin/bash
# Exceptions unwind through bitcode and native frames, run destructors, and are caught by the right type.
# matrix: all
source "$TESTS/prelude.sh"

cat > common.h <<'EOF'
extern "C" int printf(const char *, ...);
struct Fault { int code; explicit Fault(int c) : code(c) {} virtual ~Fault() {} };
struct DiskFault : Fault { using Fault::Fault; };
struct Guard { const char *name; ~Guard() { printf("~%s ", name); } };
void fail(int kind), middle(int kind), native(int kind);
EOF
cat > fail.cc <<'EOF'
#include "common.h"
namespace { struct Local { int n; }; }
__attribute__((noinline)) void fail(int kind) {
  Guard guard{"fail"};
  if (kind == 1) throw DiskFault(41);
  if (kind == 2) throw Local{2};
  throw kind;
}
EOF
cat > native.cc <<'EOF'
#include "common.h"
void native(int kind) { Guard guard{"native"}; fail(kind); }
EOF
cat > middle.cc <<'EOF'
#include "common.h"
__attribute__((noinline)) void middle(int kind) {
  try { native(kind); } catch (DiskFault &fault) { fault.code++; throw; }
}
EOF
cat > main.cc <<'EOF'
#include "common.h"
namespace { struct Unrelated { int n; }; }
int main(int argc, char **) {
  for (int kind = argc; kind <= 3; kind++) {
    try { middle(kind); }
    catch (Fault &fault) { printf("fault %d\n", fault.code); }
    catch (Unrelated &) { printf("wrong type\n"); }
    catch (int n) { printf("int %d\n", n); }
    catch (...) { printf("other\n"); }
  }
}
EOF
$CXX -O2 -c $LTO fail.cc middle.cc main.cc
$CXX -O2 -c native.cc
$LINKXX main.o middle.o native.o fail.o -o prog
./prog > got
printf '~fail ~native %s\n' 'fault 42' other 'int 3' | diff - got
