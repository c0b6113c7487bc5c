// A region on the host device leaves the caller's rounding mode as it was.
// FLAGS: -frounding-math -lm
#include "check.h"
#include <fenv.h>

int main(void) {
  volatile double one = 1, three = 3;
  fesetround(FE_UPWARD);
  volatile double before = one / three;
  int ok = offload(3);
  return verdict_of(ok && fegetround() == FE_UPWARD && before == one / three);
}
