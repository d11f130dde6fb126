# For cases that need both engines. $CC is clang 23.
source "$TESTS/prelude.sh"

[[ -v LLVM_22_DIR ]] || skip 'the engine for LLVM 22 is not built'
OLD_CC=$LLVM_22_DIR/bin/clang
# The link command, without the check of the engine.
ANY_LINK=${LINK#checked-link }
export OLD_CC ANY_LINK
