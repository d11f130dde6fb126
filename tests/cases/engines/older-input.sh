#!/bin/bash
# The two kinds of clang 22 input that LLVM 23 gets wrong are refused there, and link by default.
# matrix: full thin
# engines: 23
source "$TESTS/cases/engines/both.bash"

cat > task.cc <<'SOURCE'
#include <coroutine>
#include <stdio.h>
struct Task {
  struct promise_type {
    Task get_return_object() { return {}; }
    std::suspend_never initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
};
struct Pause : std::suspend_always {
  std::coroutine_handle<> *resumer;
  void await_suspend(std::coroutine_handle<> handle) { *resumer = handle; }
};
Task print_later(std::coroutine_handle<> *resumer) { co_await Pause{{}, resumer}; puts("42"); }
int main() { std::coroutine_handle<> resumer; print_later(&resumer); resumer.resume(); }
SOURCE
$OLD_CC -std=c++20 -O2 -c $LTO task.cc
$ANY_LINK task.o -lstdc++ -o prog
prints 42 ./prog
rm prog
if [[ $MODE == thin ]]; then
  fails_with 'task.o: .*LLVM 22.*coroutines.*clang 23' $LINK task.o -lstdc++ $(opt llvm-version=23) -o prog
  [[ ! -e prog ]]
else
  $LINK task.o -lstdc++ $(opt llvm-version=23) -o prog
  prints 42 ./prog
fi

write_program
instrumented=("$OLD_CC" -O2 "$LTO" -fuse-ld=ingot -fcs-profile-generate=. main.o answer.o -o counted)
$OLD_CC -O2 -c $LTO -fcs-profile-generate=. main.c answer.c
fails_with 'main.o: .*LLVM 22.*profile.*-fcs-profile-generate' "${instrumented[@]}" $(opt llvm-version=23)
"${instrumented[@]}"
prints 42 ./counted
