#!/bin/bash
# A client of the C API builds and runs with an installation alone.
source "$TESTS/prelude.sh"

cat > client.c <<'SOURCE'
#include <ingot-lto.h>
#include <stdio.h>
int main(void) { puts(lto_get_version()); }
SOURCE
$CC client.c -I"$STAGE/include" -L"$STAGE/lib/ingot" -lingot -Wl,-rpath,"$STAGE/lib/ingot" -o client
holds "\(Ingot $VERSION\)" ./client
