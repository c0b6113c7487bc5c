// Kernels for the tests and measurements of the Java API.
#include <gantry/kernel.h>
#include <stdbool.h>
#if __STDC_HOSTED__
#include <unistd.h>
#endif

struct pair {
  int first, second;
};

long total = 5;

GANTRY_KERNEL void nothing(void) {}

GANTRY_KERNEL void increment(long *counter) { __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED); }

GANTRY_KERNEL void add_to_total(int amount) { total += amount; }

GANTRY_KERNEL void store_at(long address) { *(volatile long *)address = 1; }

// Not commutative, so the order of launches shows in the result.
GANTRY_KERNEL void mix(unsigned long *to, const unsigned long *from) { *to = *to * 31 + *from + 1; }

#if __STDC_HOSTED__
GANTRY_KERNEL void pause_for(int microseconds) { usleep(microseconds); }

// Each group waits until another has arrived, which needs two cores.
GANTRY_KERNEL void meet(int *arrived, int *met) {
  __atomic_fetch_add(arrived, 1, __ATOMIC_SEQ_CST);
  for (int tries = 0; tries < 20000 && !met[gantry_group(0)]; tries++, usleep(1000))
    met[gantry_group(0)] = __atomic_load_n(arrived, __ATOMIC_SEQ_CST) == 2;
}

#endif

// More integers and more floats than there are registers for.
GANTRY_KERNEL void weigh(unsigned char a, float b, short c, double d, unsigned short e, float f,
                         bool g, float h, long i, double j, int k, float l, signed char m, double n,
                         double o, float p, double q, const struct pair *restrict r,
                         const struct pair *s, double (*sum)[1]) {
  **sum = a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + 11 * k +
          12 * l + 13 * m + 14 * n + 15 * o + 16 * p + 17 * q + (r == s);
}

#if __STDC_HOSTED__
GANTRY_KERNEL void by_value(struct pair *pointer, struct pair value) { *pointer = value; }

void undescribed(long *counter, long amount) { *counter += amount; }
#endif
