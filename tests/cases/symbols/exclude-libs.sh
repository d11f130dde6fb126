#!/bin/bash
# --exclude-libs hides the symbols of a bitcode archive, so an executable cannot interpose them.
# matrix: full thin gold bfd mold latest
source "$TESTS/prelude.sh"

cat > codec.c <<'EOF'
__attribute__((noinline)) int get_codec_version(void) { static volatile int version = 1; return version; }
EOF
cat > player.c <<'EOF'
int get_codec_version(void);
int get_player_codec(void) { return get_codec_version(); }
EOF
cat > main.c <<'EOF'
int printf(const char *, ...), get_player_codec(void);
int get_codec_version(void) { return 2; }
int main(void) { printf("%d\n", get_player_codec()); }
EOF
$CC -O2 -fPIC -c $LTO codec.c player.c
$AR rcs libcodec.a codec.o
$AR rcsT libthin.a codec.o
$CC -O2 -c main.c
for row in 'libcodec.a ALL 1' 'libcodec.a libcodec.a 1' 'libthin.a libthin.a 1' 'libcodec.a other.a 2'; do
  read -r archive excluded expected <<< "$row"
  $LINK -shared player.o $archive -Wl,--exclude-libs,$excluded -o libplayer.so
  $CC main.o ./libplayer.so -o prog
  prints $expected ./prog
  llvm-nm -D --defined-only libplayer.so > exports
  prints $expected grep -c ' get_' exports
done

# mold 1.x never finishes parsing a list of names.
[[ $LINKER != mold ]] || exit 0
$LINK -shared player.o -L. -lcodec -Wl,--exclude-libs,other.a:libcodec -o libplayer.so
omits get_codec_version llvm-nm -D libplayer.so
