// What an offload runtime adds to a program, one row per usage pattern.
// Prints "row nanoseconds-per-operation". Every row checks its own result and
// the program exits non-zero if one is wrong or did not run on a device.
// Given a name, it times only the empty region, under that name.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WARM_SECONDS 0.6
#define SAMPLE_SECONDS 0.06
#define SAMPLES 5
#define SMALL 128

static void require(int ok, const char *what) {
  if (!ok) {
    fprintf(stderr, "wrong result: %s\n", what);
    exit(1);
  }
}

// Repeats `batch`, which does `ops` operations, and returns ns per operation.
static double repeat(void (*batch)(void), long ops, double seconds) {
  long done = 0;
  double start = omp_get_wtime(), elapsed;
  do {
    batch();
    done += ops;
  } while ((elapsed = omp_get_wtime() - start) < seconds);
  return elapsed * 1e9 / done;
}

static void row(const char *name, void (*batch)(void), long ops) {
  repeat(batch, ops, WARM_SECONDS);
  double best = 1e300;
  for (int i = 0; i < SAMPLES; i++) {
    double ns = repeat(batch, ops, SAMPLE_SECONDS);
    best = ns < best ? ns : best;
  }
  printf("%s %.1f\n", name, best);
  fflush(stdout);
}

static void empty(void) {
  for (int i = 0; i < 1000; i++) {
#pragma omp target
    {
    }
  }
}

static double a[SMALL], b[SMALL], c[SMALL], d[SMALL];

static void add_thousand(void) {
  for (int i = 0; i < 1000; i++) {
#pragma omp target map(tofrom : a, b, c, d)
    a[0] += b[0] + c[0] + d[0];
  }
}

static void fresh(void) {
  double before = a[0];
  add_thousand();
  require(a[0] == before + 1000, "fresh");
}

static void present(void) {
  double before = a[0];
  add_thousand();
  require(a[0] == before, "present data was copied back");
#pragma omp target update from(a)
  require(a[0] == before + 1000, "present");
}

static void update(void) {
  for (int i = 0; i < 500; i++) {
    a[1] = i;
#pragma omp target update to(a)
    a[1] = -1;
#pragma omp target update from(a)
    require(a[1] == i, "update");
  }
}

#define LIVE 100000
static long (*cells)[8];

static void lookup(void) {
  static unsigned seed = 1;
  for (int i = 0; i < 1000; i++) {
    seed = seed * 1664525u + 1013904223u;
    long index = (seed >> 8) % LIVE, *cell = cells[index], seen = -1;
#pragma omp target map(tofrom : cell[0 : 4]) map(from : seen)
    seen = cell[0];
    require(seen == index, "lookup");
  }
}

#define VECTORS 2000
typedef struct {
  int length;
  double *data;
} Vector;
#pragma omp declare mapper(Vector v) map(v, v.data[0 : v.length])
static Vector *vectors;

static void deep_copy(void) {
  Vector *v = vectors;
  double before = v[VECTORS - 1].data[3];
#pragma omp target map(tofrom : v[0 : VECTORS])
  for (int i = 0; i < VECTORS; i++)
    v[i].data[3] += 1;
  require(v[VECTORS - 1].data[3] == before + 1, "deep-copy");
}

static void two_threads(void) {
#pragma omp parallel num_threads(2)
  {
    long mine[SMALL] = {0};
    for (int i = 0; i < 2000; i++) {
#pragma omp target map(tofrom : mine)
      mine[0]++;
    }
    require(mine[0] == 2000, "two-threads");
  }
}

#define LARGE (128L << 20)
static char *large;

static void bulk(void) {
  char *p = large, before = p[LARGE - 1];
#pragma omp target map(tofrom : p[0 : LARGE])
  p[LARGE - 1]++;
  require(p[LARGE - 1] == (char)(before + 1), "bulk");
}

#define STREAM (4L << 20)
static double *x, *y;

static void stream(void) {
  double *px = x, *py = y;
#pragma omp target teams distribute parallel for
  for (long i = 0; i < STREAM; i++)
    py[i] = 2 * px[i] + 1;
}

int main(int argc, char **argv) {
  int on_host = 1;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  require(!on_host, "the region ran on the host");

  b[0] = 1;
  row(argc > 1 ? argv[1] : "empty", empty, 1000);
  if (argc > 1)
    return 0;
  row("fresh", fresh, 1000);
#pragma omp target data map(to : a, b, c, d)
  {
    row("present", present, 1000);
    row("update", update, 1000);
  }

  cells = calloc(LIVE, sizeof *cells);
  for (long i = 0; i < LIVE; i++) {
    long *cell = cells[i];
    cell[0] = i;
#pragma omp target enter data map(to : cell[0 : 4])
  }
  row("lookup", lookup, 1000);
  for (long i = 0; i < LIVE; i++) {
    long *cell = cells[i];
#pragma omp target exit data map(delete : cell[0 : 4])
  }

  vectors = calloc(VECTORS, sizeof *vectors);
  for (int i = 0; i < VECTORS; i++)
    vectors[i] = (Vector){16, calloc(16, sizeof(double))};
  row("deep-copy", deep_copy, VECTORS);
  row("two-threads", two_threads, 4000);

  large = memset(malloc(LARGE), 1, LARGE);
  row("bulk", bulk, 1);

  double *px = x = malloc(STREAM * sizeof *x), *py = y = malloc(STREAM * sizeof *y);
  for (long i = 0; i < STREAM; i++)
    px[i] = i;
#pragma omp target data map(to : px[0 : STREAM]) map(from : py[0 : STREAM])
  row("stream", stream, 1);
  require(py[STREAM - 1] == 2.0 * (STREAM - 1) + 1, "stream");
}
