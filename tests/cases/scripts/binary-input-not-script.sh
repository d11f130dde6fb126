#!/bin/bash
# An assignment in a text file embedded with -b binary does not affect the global of the same name.
# matrix: full gold bfd latest
source "$TESTS/prelude.sh"

echo 'timeout = 30;' > defaults.conf
cat > settings.c <<'EOF'
extern const char _binary_defaults_conf_start[];
int timeout = 5;
const char *get_defaults(void) { return _binary_defaults_conf_start; }
EOF
$CC -O2 -fPIC -c $LTO settings.c
$LINK -shared settings.o -Wl,-b,binary,defaults.conf,-b,elf64-x86-64 -o libsettings.so
llvm-nm -D -P libsettings.so | grep '^timeout ' | cut -d' ' -f1,2 > actual
echo 'timeout D' | diff - actual
