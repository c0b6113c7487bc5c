// A kernel gets more parameters than fit in registers or in a Java method.
#include "check.h"

#define TEN(F, p) F(p##0) F(p##1) F(p##2) F(p##3) F(p##4) F(p##5) F(p##6) F(p##7) F(p##8) F(p##9)
#define HUNDRED(F, p)                                                                              \
  TEN(F, p##0)                                                                                     \
  TEN(F, p##1)                                                                                     \
  TEN(F, p##2)                                                                                     \
  TEN(F, p##3) TEN(F, p##4) TEN(F, p##5) TEN(F, p##6) TEN(F, p##7) TEN(F, p##8) TEN(F, p##9)
#define DECLARE(n) volatile long v##n = n;
#define WEIGH(n) +v##n *n

int main(void) {
  HUNDRED(DECLARE, 1) HUNDRED(DECLARE, 2) long even = 0, odd = 0, extra = 1;
#pragma omp target map(from : even)
  even = 0 HUNDRED(WEIGH, 1) HUNDRED(WEIGH, 2);
#pragma omp target map(from : odd)
  odd = extra HUNDRED(WEIGH, 1) HUNDRED(WEIGH, 2);
  WANT(even, 0 HUNDRED(WEIGH, 1) HUNDRED(WEIGH, 2));
  WANT(odd, even + 1);
  return verdict();
}
