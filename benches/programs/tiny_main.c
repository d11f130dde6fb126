#include <stdio.h>

static unsigned collatz(unsigned long n) {
  return n == 1 ? 0 : 1 + collatz(n % 2 ? 3 * n + 1 : n / 2);
}

int main(int argc, char **argv) {
  printf("%u steps\n", collatz(26 + argc));
  return argv[0] == NULL;
}
