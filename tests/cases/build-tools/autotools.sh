#!/bin/bash
# libtool passes the flag on, to programs and to C and C++ shared libraries.
# engines: 22
source "$TESTS/prelude.sh"

write_program
echo 'int twice(int n) { return 2 * n; }' > twice.cc
cat > configure.ac <<'RULES'
AC_INIT([example], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CXX
LT_INIT
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
RULES
cat > Makefile.am <<'RULES'
lib_LTLIBRARIES = libanswer.la libtwice.la
libanswer_la_SOURCES = answer.c
libtwice_la_SOURCES = twice.cc
bin_PROGRAMS = prog
prog_SOURCES = main.c
prog_LDADD = libanswer.la
RULES
autoreconf --install
./configure CC=clang-22 CXX=clang++-22 AR=llvm-ar-22 NM=llvm-nm-22 RANLIB=llvm-ranlib-22 \
  CFLAGS='-O2 -flto=thin' CXXFLAGS='-O2 -flto=thin' LDFLAGS=-fuse-ld=ingot
make
prints 42 ./prog
linked_by_ingot .libs/{prog,libanswer.so,libtwice.so}
