#!/bin/bash
# rustc can name the plugin itself, with no wrapper, and C is inlined into Rust.
# matrix: gold bfd mold
# engines: 23
source "$TESTS/prelude.sh"

write_program
$CC -O2 -flto=thin -c answer.c
cat > main.rs <<'EOF'
#![no_std]
#![no_main]
unsafe extern "C" {
    fn answer(n: i32) -> i32;
    fn printf(format: *const core::ffi::c_char, ...) -> i32;
}
#[unsafe(no_mangle)]
extern "C" fn main(count: i32) -> i32 {
    unsafe { printf(c"%d\n".as_ptr(), answer(count)) - 3 }
}
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
EOF
rustc --edition=2024 -Cpanic=abort -Copt-level=3 -Ctarget-cpu=x86-64-v2 "-Clinker-plugin-lto=$PLUGIN" -Clinker=$CC \
  -Clink-arg={-fuse-ld=$LINKER,answer.o,-lc} main.rs -o prog
check_program prog
