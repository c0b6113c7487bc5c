// Only a device runs the function, ten times.
static int twice(int value) { return 2 * value; }

int main(void) {
  int sum = 0;
#pragma omp target map(sum)
  for (int index = 0; index < 10; index++)
    sum += twice(index);
  return sum != 90;
}
