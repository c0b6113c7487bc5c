// A lambda's references are to the device's variables there, and stay the host's here.
#include "check.h"

template <typename Body> static void each(int count, Body body) {
#pragma omp target teams distribute parallel for
  for (int index = 0; index < count; index++)
    body(index);
}

template <typename Body> static void once_private(Body body) {
#pragma omp target firstprivate(body)
  body(0);
}

template <typename Body> static void once_mapped(Body &body) {
#pragma omp target map(tofrom : body)
  body(0);
}

int main() {
  int values[16] = {0}, factor = 3;
  auto scale = [&](int index) { values[index] += factor * (index + 1); };
#pragma omp target data map(values, factor)
  {
    factor = 100;
    each(16, scale);
    once_private(scale);
    once_mapped(scale);
    WANT(values[15], 0);
  }
  WANT(values[15], 48);
  WANT(values[0], 9);
  scale(1);
  WANT(values[1], 12);
  return verdict();
}
