// Finds the rows of a matrix that are most like a query. The build gives each kernel a method of
// the class SearchKernels.
#include <gantry/kernel.h>
#include <math.h>

// A thread for each row gives its cosine with the query.
GANTRY_KERNEL void score(int rows, int columns, const float *matrix, const float *query,
                         float *scores) {
#pragma clang fp reassociate(on) // The sums may be taken in any order, and so with vectors.
  long row = gantry_index(0);
  if (row >= rows)
    return;
  float dot = 0, row_squares = 0, query_squares = 0;
  for (int column = 0; column < columns; column++) {
    float value = matrix[row * columns + column];
    dot += value * query[column];
    row_squares += value * value;
    query_squares += query[column] * query[column];
  }
  scores[row] = dot / sqrtf(row_squares * query_squares);
}

// Adds up the weights of all scores. No thread returns early, as all take part in the sum.
GANTRY_KERNEL void total_weight(int rows, float sharpness, const float *scores, double *total) {
  long row = gantry_index(0);
  float sum = gantry_group_sum(row < rows ? expf(sharpness * scores[row]) : 0);
  if (gantry_thread(0) == 0)
    gantry_atomic_add(total, sum);
}

// Each group names its k best rows and their scores. Past its last row, the score is -INFINITY.
GANTRY_KERNEL void top_k(int rows, int k, const float *scores, int *best_rows, float *best_scores) {
  int row = gantry_index(0);
  float own = row < rows ? scores[row] : -INFINITY;
  for (int place = 0; place < k; place++) {
    float best = gantry_group_max(own);
    int winner = gantry_group_min(own == best ? row : __INT_MAX__);
    if (row == winner) {
      best_rows[gantry_group(0) * k + place] = row;
      best_scores[gantry_group(0) * k + place] = own;
      own = -INFINITY;
    }
  }
}
