#!/bin/bash
# A C function overrides one of two handlers that one file-scope .weak directive lists.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

cat > defaults.c <<'EOF'
__asm__(".text\n"
        ".weak handle_timer, handle_serial\n"
        "handle_timer: movl $1, %eax\nret\n"
        "handle_serial: movl $2, %eax\nret\n");
EOF
echo 'int handle_timer(void) { return 10; }' > timer.c
cat > main.c <<'EOF'
int printf(const char *, ...), handle_timer(void), handle_serial(void);
int (*volatile handlers[])(void) = {handle_timer, handle_serial};
int main(void) { printf("%d %d\n", handlers[0](), handlers[1]()); }
EOF
$CC -O2 -c $LTO defaults.c timer.c main.c
$LINK main.o defaults.o timer.o -o prog
./prog > actual
echo '10 2' | diff - actual
