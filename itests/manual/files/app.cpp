// The reader's own program in C++.
#include <iostream>
#include <omp.h>
#include <vector>

int main() {
  std::vector<int> all(100, 2);
  int *values = all.data(), sum = 0, on_host = 0;
#pragma omp target teams distribute parallel for map(to : values[0 : 100])                         \
    reduction(+ : sum, on_host)
  for (int index = 0; index < 100; index++) {
    sum += values[index];
    on_host += omp_is_initial_device();
  }
  if (sum != 200 || on_host)
    return 1;
  std::cout << "The sum is right on " << omp_get_uid_from_device(0) << '\n';
}
