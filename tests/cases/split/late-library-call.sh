#!/bin/bash
# Without libc, a printf call that is simplified after inlining still links against the puts that bitcode defines.
# matrix: full thin gold bfd mold
source "$TESTS/prelude.sh"

cat > system.c <<'EOF'
void write_byte(char byte) {
  long result = 1;
  __asm__ volatile("syscall" : "+a"(result) : "D"(1), "S"(&byte), "d"(1) : "rcx", "r11", "memory");
}
int printf(const char *format, ...) {
  __builtin_va_list arguments;
  __builtin_va_start(arguments, format);
  for (; *format; format++) {
    if (*format != '%') { write_byte(*format); continue; }
    format++;
    for (const char *text = __builtin_va_arg(arguments, const char *); *text; text++) write_byte(*text);
  }
  return 0;
}
int report_start(const char *);
void report_end(const char *);
__attribute__((force_align_arg_pointer)) void _start(void) {
  report_start("start");
  report_end("end");
  __asm__ volatile("syscall" : : "a"(60), "D"(0));
}
EOF
cat > console.c <<'EOF'
void write_byte(char);
__attribute__((noinline)) int puts(const char *text) {
  int length = 0;
  while (text[length]) write_byte(text[length++]);
  write_byte('\n');
  return length + 1;
}
EOF
cat > log.c <<'EOF'
int printf(const char *, ...);
void log_text(const char *format, const char *text) { printf(format, text); }
EOF
cat > application.c <<EOF
int puts(const char *);
void log_text(const char *, const char *);
int report_start(const char *text) { return puts(text); }
$(print_padding_functions application)
void report_end(const char *text) { log_text("%s\n", text); log_text("[%s]\n", text); }
EOF
$CC -O2 -c $LTO application.c log.c console.c
$CC -O2 -ffreestanding -c system.c
link_split $LINK -nostdlib -static application.o log.o console.o system.o -o prog
./prog > actual
printf '%s\n' start end '[end]' | diff - actual
