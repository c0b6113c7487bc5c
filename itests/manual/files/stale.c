// Has the bug that docs/tools.md shows.
int main(void) {
  int input[4] = {1}, output = 0;
#line 11
#pragma omp target data map(to : input)
  {
    input[0] = 2;
#pragma omp target map(to : input) map(from : output)
    output = input[0];
  }
}
