struct rectangle {
  int width, height;
};

int area(struct rectangle shape);
int scale(int length, int factor);
