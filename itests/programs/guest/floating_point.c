// A kernel computes in the caller's floating-point mode and raises its flags; the JVM raises none.
// FLAGS: -frounding-math -lm
// LOCAL: a remote kernel has the default mode, as on a GPU.
#include "check.h"
#include <fenv.h>
#include <xmmintrin.h>

int main(void) {
  feclearexcept(FE_ALL_EXCEPT);
  omp_get_max_threads();
  fesetround(FE_UPWARD);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  feenableexcept(FE_INVALID | FE_OVERFLOW);
  volatile double one = 1, three = 3, zero = 0, on_host = one / three;
  double on_device = 0, infinite = 0;
  unsigned mode = 0;
#pragma omp target map(from : on_device, mode)
  {
    on_device = one / three;
    mode = _mm_getcsr();
  }
  WANT(on_device == on_host, 1);
  WANT(mode & 0xFFC0, _mm_getcsr() & 0xFFC0);
  feclearexcept(FE_ALL_EXCEPT);
  WANT(churn(), 1);
  WANT(fetestexcept(FE_ALL_EXCEPT), 0);
#pragma omp target map(from : infinite)
  infinite = one / zero;
  WANT(fetestexcept(FE_ALL_EXCEPT), FE_DIVBYZERO);
  WANT(fegetround(), FE_UPWARD);
  return verdict();
}
