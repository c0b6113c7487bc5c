// Tasks, which run at once.
// GPU-ONLY
#include "check.h"

#pragma omp begin declare target
static int fibonacci(int index) {
  if (index < 2)
    return index;
  int a, b;
#pragma omp task shared(a) if (index > 3)
  a = fibonacci(index - 1);
#pragma omp task shared(b)
  b = fibonacci(index - 2);
#pragma omp taskwait
  return a + b;
}

struct Counted {
  int *live;
  explicit Counted(int *counter) : live(counter) { ++*live; }
  Counted(const Counted &other) : live(other.live) { ++*live; }
  ~Counted() { --*live; }
};
#pragma omp end declare target

static void recursion_and_state() {
  int result = 0, wrong = 0, steps = 0, live = 0;
#pragma omp target map(result, wrong, steps, live)
  {
    result = fibonacci(5);
#pragma omp task final(true) shared(wrong)
    {
      omp_set_num_threads(3);
#pragma omp task shared(wrong)
      wrong += !omp_in_final() || !omp_in_explicit_task();
#pragma omp parallel reduction(+ : wrong)
      wrong += omp_in_explicit_task() || omp_get_num_threads() != 3;
    }
    wrong += omp_in_final() || omp_get_max_threads() == 3;
    Counted counted(&live);
#pragma omp task untied firstprivate(counted) shared(steps, live) depend(out : steps)
    {
      steps = live;
#pragma omp taskyield
      steps *= 10;
    }
#pragma omp task shared(steps) depend(in : steps)
    steps++;
  }
  WANT(result, 5);
  WANT(wrong, 0);
  WANT(steps, 21);
  WANT(live, 0);
}

static void task_loops() {
  int starts[3] = {0}, sum = 0, last = 0;
#pragma omp target parallel num_threads(40) map(starts, sum, last)
#pragma omp single
  {
    int fresh = 1;
#pragma omp taskloop num_tasks(7) firstprivate(fresh) lastprivate(last)
    for (int index = 0; index < 100; index++)
      starts[0] += fresh, fresh = 0, last = index;
#pragma omp taskloop grainsize(30) firstprivate(fresh)
    for (int index = 100; index > 0; index--)
      starts[1] += fresh, fresh = 0;
#pragma omp taskloop grainsize(strict : 30) firstprivate(fresh)
    for (int index = 0; index < 100; index++)
      starts[2] += fresh, fresh = 0;
#pragma omp taskloop reduction(+ : sum)
    for (int index = 0; index < 100; index += 2)
      sum += index;
  }
  WANT(starts[0], 7);
  WANT(starts[1], 3);
  WANT(starts[2], 4);
  WANT(last, 99);
  WANT(sum, 2450);
}

int main() {
  recursion_and_state();
  task_loops();
  return verdict();
}
