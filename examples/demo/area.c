#include "shapes.h"

int area(struct rectangle shape) { return shape.width * shape.height; }
