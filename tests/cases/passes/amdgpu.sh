#!/bin/bash
# An AMDGPU link runs the target's own link-time passes, which lay out local memory for the whole program.
source "$TESTS/prelude.sh"

cat > kernel.c <<'EOF'
int exchange(int);
__attribute__((amdgpu_kernel)) void kernel(__attribute__((address_space(1))) int *out) { *out = exchange(*out); }
EOF
cat > exchange.c <<'EOF'
__attribute__((address_space(3), loader_uninitialized)) volatile int slots[64];
__attribute__((noinline)) int exchange(int n) { slots[n] = n; return slots[63 - n]; }
EOF
$CC --target=amdgcn-amd-amdhsa -mcpu=gfx900 -nogpulib -O2 -c -flto kernel.c exchange.c
# No linker that loads plugins knows this target, so gold only resolves the symbols.
link() { ld.ingot-gold -m elf_x86_64 -shared kernel.o exchange.o -plugin-opt=mcpu=gfx900 "${@/#/-plugin-opt=}" -o gpu; }
holds 'Running pass: AMDGPULowerModuleLDSPass' link debug-pass-manager save-temps=opt thinlto-index-only obj-path=gpu.o
grep 'Running pass: AMDGPUAttributorPass' output
linked_by_ingot gpu.o
ld.lld -shared gpu.o -o gpu.so
holds 'group_segment_fixed_size: 256' llvm-readelf --notes gpu.so
fails_with 'GPU code cannot be split' link lto-partitions=2
