#!/bin/bash
# A file may take the address of a global ifunc that it defines, as with `target_clones`.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

cat > main.c <<'EOC'
__attribute__((target_clones("default", "avx2"))) int double_value(int value) { return 2 * value; }
int (*volatile callback)(int) = double_value;
int main(int argc, char **argv) { return callback(argc) != 2; }
EOC
$CC -O2 -c $LTO main.c
$LINK main.o -o prog
./prog

# ThinLTO may import a function that takes the address.
cat > table.c <<'EOF'
__attribute__((target_clones("default", "avx2"))) int double_value(int value) { return 2 * value; }
int (*get_callback(void))(int) { return double_value; }
EOF
echo 'int (*get_callback(void))(int); int main(int argc, char **argv) { return get_callback()(argc) != 2; }' > main.c
$LINK main.c table.c -o prog
./prog
