// Heat flow in a square plate whose edges are held at zero, solved on a device by the explicit
// five-point stencil. The plate starts as a sine wave, which the scheme only scales by a known
// factor each step, so the answer can be checked exactly.
//
//     gantry run heat.c [POINTS_PER_SIDE [STEPS]]
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

// Diffusivity times the time step over the squared spacing. The scheme is stable up to 0.25.
static const double rate = 0.2;

static double initial(int side, int row, int column) {
  return sin(M_PI * row / (side - 1)) * sin(M_PI * column / (side - 1));
}

static void step(int side, const double *now, double *next) {
#pragma omp target teams distribute parallel for
  for (int row = 1; row < side - 1; row++)
    for (long at = (long)row * side + 1; at < (row + 1L) * side - 1; at++)
      next[at] = now[at] +
                 rate * (now[at - 1] + now[at + 1] + now[at - side] + now[at + side] - 4 * now[at]);
}

int main(int argc, char **argv) {
  int side = argc > 1 ? atoi(argv[1]) : 256, steps = argc > 2 ? atoi(argv[2]) : 2000;
  long points = (long)side * side;
  double *now = calloc(points, sizeof *now), *next = calloc(points, sizeof *next);
  if (side < 3 || steps < 0 || !now || !next) {
    fprintf(stderr,
            "usage: heat [POINTS_PER_SIDE [STEPS]], with at least 3 points that fit in memory\n");
    return 2;
  }
  for (int row = 1; row < side - 1; row++)
    for (int column = 1; column < side - 1; column++)
      now[(long)row * side + column] = initial(side, row, column);

  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();

  double start = omp_get_wtime();
#pragma omp target enter data map(to : now[0 : points], next[0 : points])
  for (int done = 0; done < steps; done++) {
    step(side, now, next);
    double *newest = next;
    next = now;
    now = newest;
  }
#pragma omp target exit data map(from : now[0 : points]) map(release : next[0 : points])
  double seconds = omp_get_wtime() - start;

  double decay = pow(1 - 8 * rate * pow(sin(M_PI / (2 * (side - 1))), 2), steps), error = 0;
  for (long at = 0; at < points; at++)
    error = fmax(error, fabs(now[at] - decay * initial(side, at / side, at % side)));
  int right = error < 1e-10 && !isnan(now[points / 2]);
  printf("%d x %d points, %d steps on %s in %.3f s\n", side, side, steps,
         on_host ? "the host" : "a device", seconds);
  printf("largest error %.1e: %s\n", error, right ? "PASS" : "FAIL");
  free(now);
  free(next);
  return !right;
}
