// Reductions over lanes, warps and teams, with counts on both sides of each boundary.
// GPU-ONLY
#include "check.h"

struct span {
  short low;
  double high;
  char seen;
};

#pragma omp begin declare target
static struct span join(struct span a, struct span b) {
  return (struct span){a.low < b.low ? a.low : b.low, a.high > b.high ? a.high : b.high,
                       a.seen | b.seen};
}
#pragma omp end declare target
#pragma omp declare reduction(join : struct span : omp_out = join(omp_out, omp_in))                \
    initializer(omp_priv = {INT16_MAX, -1, 0})

static long triangle(long count) { return count * (count + 1) / 2; }

static void within_a_team(int threads) {
  long sum = 0;
  int count = 0;
#pragma omp target parallel num_threads(threads) reduction(+ : sum, count)
  sum += omp_get_thread_num() + 1, count++;
  WANT(count, threads);
  WANT(sum, triangle(threads));

  sum = count = 0;
#pragma omp target map(sum, count)
  {
    omp_set_num_threads(threads);
#pragma omp parallel reduction(+ : sum, count)
    sum += omp_get_thread_num() + 1, count++;
  }
  WANT(count > 0 && count <= threads, 1);
  WANT(sum, triangle(count));
}

static void across_teams(int teams, int threads, int count) {
  long sum = 5;
  struct span span = {INT16_MAX, -1, 0};
#pragma omp target teams distribute parallel for num_teams(teams) thread_limit(threads)            \
    reduction(+ : sum) reduction(join : span)
  for (int index = 1; index <= count; index++) {
    sum += index;
    span = join(span, (struct span){(short)(index % 1000 + 3), index, (char)(1 << index % 2)});
  }
  WANT(sum, 5 + triangle(count));
  WANT(span.low, count < 1000 ? 4 : 3);
  WANT(span.high, count);
  WANT(span.seen, count > 1 ? 3 : 2);

  sum = 0;
#pragma omp target teams distribute num_teams(teams) thread_limit(threads) reduction(+ : sum)
  for (int index = 1; index <= teams; index++)
    sum += index;
  WANT(sum, triangle(teams));

  sum = 0;
#pragma omp target teams num_teams(teams) thread_limit(threads) reduction(+ : sum)
  {
    long own = 0;
#pragma omp parallel for reduction(+ : own)
    for (int index = 1; index <= 9; index++)
      own += index;
    sum += own;
  }
  WANT(sum, teams * triangle(9));
}

static void of_an_array(void) {
  int bins[5] = {0};
#pragma omp target teams distribute parallel for reduction(+ : bins)
  for (int index = 0; index < 1000; index++)
    bins[index % 5] += index % 5;
  for (int bin = 0; bin < 5; bin++)
    WANT(bins[bin], 200 * bin);
}

int main(void) {
  static const int threads[] = {1, 2, 3, 31, 32, 33, 65, 127, 128};
  for (unsigned index = 0; index < sizeof threads / sizeof *threads; index++)
    within_a_team(threads[index]);
  across_teams(1, 1, 1);
  across_teams(2, 128, 70001);
  across_teams(7, 45, 100);
  across_teams(100, 70, 9000);
  across_teams(2100, 3, 7000); // More than twice as many teams as there are records.
  of_an_array();
  return verdict();
}
