#!/bin/bash
# Cargo needs RUSTFLAGS alone, and a C function is inlined into Rust.
# matrix: gold bfd mold
# engines: 23
source "$TESTS/prelude.sh"

write_program
clang-22 -O2 -flto=thin -c answer.c
$AR rcs libanswer.a answer.o
mkdir src
cat > Cargo.toml <<'SOURCE'
[package]
name = "prog"
edition = "2024"
[profile.release]
strip = false
[workspace]
SOURCE
cat > src/main.rs <<'SOURCE'
#[link(name = "answer", kind = "static")]
unsafe extern "C" {
    safe fn answer(n: i32) -> i32;
}
fn main() {
    println!("{}", answer(std::env::args().count() as i32));
}
SOURCE
RUSTFLAGS="-Clinker-plugin-lto -Clinker=clang-22 -Clink-arg=-fuse-ld=ingot-$LINKER -L." \
  cargo build --release --offline
check_program target/release/prog
