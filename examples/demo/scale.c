#include "shapes.h"

int scale(int length, int factor) { return length * factor; }
