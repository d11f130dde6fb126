#!/bin/bash
# whole-program-visibility lets a call through a public class be devirtualised.
# matrix: full thin
source "$TESTS/prelude.sh"

cat > shape.h <<'EOF'
struct Shape { virtual int sides(); };
Shape *make();
EOF
echo '#include "shape.h"
int Shape::sides() { return 3; }
Shape *make() { Shape *volatile shape = new Shape; return shape; }' > shape.cpp
echo '#include "shape.h"
int main() { return make()->sides() - 3; }' > main.cpp
$CXX -O2 -c $LTO -fwhole-program-vtables main.cpp shape.cpp
$LINKXX main.o shape.o -o prog
holds 'call.*\*' code_of main prog
$LINKXX main.o shape.o $(opt whole-program-visibility) -o prog
./prog
omits 'call.*\*' code_of main prog
