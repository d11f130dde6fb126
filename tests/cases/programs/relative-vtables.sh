#!/bin/bash
# A relative vtable may name a destructor that is an alias in another file.
# matrix: full thin split
source "$TESTS/prelude.sh"

echo 'struct Shape { virtual int sides(); virtual ~Shape(); int count = 2; };' > shape.h
echo '#include <cstdio>
Shape::~Shape() { for (int n = 0; n < count; n++) printf("%d", n); }' > destructor.cpp
echo 'int Shape::sides() { return count; }
Shape *make() { return new Shape; }
void drop(Shape *shape) { shape->~Shape(); }' > shape.cpp
echo 'struct Shape *make(); void drop(Shape *); int main() { drop(make()); }' > main.cpp
$LINKXX -fPIC -fno-rtti -fexperimental-relative-c++-abi-vtables -include shape.h -shared \
  destructor.cpp shape.cpp -o shape.so
$CXX main.cpp ./shape.so -o prog
prints 01 ./prog
