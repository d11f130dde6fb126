#include <stdio.h>

#include "shapes.h"

int main(void) {
  struct rectangle shape = {scale(3, 2), 7};
  printf("The area is %d.\n", area(shape));
}
