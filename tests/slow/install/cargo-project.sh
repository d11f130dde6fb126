#!/bin/bash
# The .deb, the tarball and `cargo install --git` each give an installation that outlives the checkout,
# and that links ripgrep with PCRE2's C sources by the recipe in the manual.
# timeout: 3600
# engines: 23
source "$TESTS/prelude.sh"

built_make package PACKAGE_DIR="$PWD/packages"
mkdir tarball
tar -xzf packages/*.tar.gz -C tarball --strip-components=1
dpkg-deb --extract packages/*.deb deb

mkdir checkout
git -C "$ROOT" ls-files -z | tar -C "$ROOT" --null -T - -c | tar -C checkout -x
git -C checkout init -q
git -C checkout add .
git -C checkout -c user.name=test -c user.email=test@example.invalid commit -qm snapshot
cargo install --locked --git "file://$PWD/checkout" ingot --root cargo
rm -rf checkout
fails_with 'run .ingot setup' cargo/bin/ingot doctor
cargo/bin/ingot setup
check_installation "$PWD/cargo"

cargo info ripgrep@15.2.0
cp -r "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*/ripgrep-15.2.0 project
recipe=$(awk '/^## / { inside = $2 == "Cargo" } inside && /^export/' "$ROOT/docs/build-tools.md")
for prefix in deb/usr tarball cargo; do (
  use_installation "$PWD/$prefix"
  cd project
  eval "$recipe"
  export PCRE2_SYS_STATIC=1 CARGO_PROFILE_RELEASE_DEBUG=false CARGO_PROFILE_RELEASE_STRIP=false
  touch crates/core/main.rs
  cargo build --release --locked --features pcre2
  linked_by_ingot target/release/rg
  prints 'name = "ripgrep"' target/release/rg --pcre2 --max-count=1 '^name = "(?=rip)\w+"' Cargo.toml
  # Only Rust calls the first of these C functions, and nothing is left of it.
  llvm-nm target/release/rg > symbols
  lacks ' pcre2_get_ovector_pointer_8' symbols
  grep ' pcre2_compile_8' symbols
  if [[ $prefix == deb/usr ]]; then
    (($(cargo tree --locked --features pcre2 --edges normal --prefix none | cut -d' ' -f1 | sort -u | wc -l) >= 20))
    # The tests look for the program in the parent of their own directory, as older Cargo laid it out.
    cargo test --release --locked --features pcre2 --test integration --no-run
    files=(target/release/build/ripgrep/*/out/integration-*.d)
    ln -sf "$PWD/target/release/rg" "${files[0]%/out/*}/rg"
    holds '^test result: ok\. [1-9][0-9]{2,} passed' "${files[0]%.d}"
  fi
) done

cargo/bin/ingot setup --remove
cargo uninstall ingot --root cargo
prints '' find cargo ! -type d ! -name '.crates*'
