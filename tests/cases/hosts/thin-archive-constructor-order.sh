#!/bin/bash
# Under --threads, constructors of thin archive members run in link order.
# matrix: full thin gold mold latest
source "$TESTS/prelude.sh"

for name in logger database server; do
  cat > $name.c <<EOF
int puts(const char *);
__attribute__((constructor)) static void initialize_$name(void) { puts("$name"); }
EOF
done
echo 'int main(void) { return 0; }' > main.c
$CC -O2 -c $LTO logger.c database.c server.c main.c
$AR rcs --thin libservices.a logger.o database.o
$LINK -Wl,--threads main.o -Wl,--whole-archive libservices.a -Wl,--no-whole-archive server.o -o prog
./prog > actual
printf '%s\n' logger database server | diff - actual

# Without --whole-archive, gold links members in the order in which it extracts them.
for name in first second; do
  echo "int puts(const char *), $name;
__attribute__((constructor)) static void initialize(void) { puts(\"$name\"); }" > $name.c
done
echo 'extern int first; int *pointer = &first;' >> second.c
echo 'extern int *pointer; int main(void) { return *pointer; }' > main.c
for flag in -fno-lto $LTO; do
  $CC -O2 -c $flag first.c second.c main.c
  $AR rcs libmembers.a first.o second.o
  $CC $LTO -fuse-ld=ingot-$LINKER -Wl,--threads main.o libmembers.a -o prog$flag
done
linked_by_ingot prog$LTO
prints "$(./prog-fno-lto)" ./prog$LTO
