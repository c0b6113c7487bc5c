// Makes the error that docs/usage.md shows.
int main(void) {
  static int data[100];
#line 13
#pragma omp target enter data map(to : data[0 : 50])
#pragma omp target enter data map(to : data[0 : 60])
}
