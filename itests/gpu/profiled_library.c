// The functions that profiled.c calls.
#pragma omp begin declare target
static volatile int rare = 4;

__attribute__((noinline)) static int step(const int *value, int index) {
  if (index % 4 == 0)
    return rare;
  return *value;
}

void start(int *value) { *value = 77; }

int walk(const int *value, int index) { return step(value, index); }
#pragma omp end declare target
