// Nested mappers release all that they mapped, also for delete, and a million elements are no
// trouble.
#include "check.h"

typedef struct {
  int length;
  int *values;
} Row;
typedef struct {
  int count;
  Row *rows;
} Table;
#pragma omp declare mapper(Row row) map(row, row.values[0 : row.length])
#pragma omp declare mapper(Table table) map(table, table.rows[0 : table.count])

static Table make(int count) {
  Table table = {count, malloc(count * sizeof(Row))};
  int *values = calloc(count, 4 * sizeof(int));
  for (int row = 0; row < count; row++)
    table.rows[row] = (Row){2, values + 4L * (count - 1 - row)};
  return table;
}

static int present(Table *table) {
  int found = omp_target_is_present(table, 0);
  for (int row = 0; row < table->count; row++)
    found += omp_target_is_present(&table->rows[row], 0) +
             omp_target_is_present(table->rows[row].values, 0);
  return found;
}

int main(void) {
  for (int count = 1; count <= 1000000; count *= 100) {
    Table table = make(count);
#pragma omp target map(table)
    for (int row = 0; row < table.count; row++)
      table.rows[row].values[1] = row + 1;
    long wrong = 0;
    for (int row = 0; row < count; row++)
      wrong += table.rows[row].values[1] != row + 1;
    WANT(wrong, 0);
    WANT(present(&table), 0);
  }

  Table table = make(3);
#pragma omp target enter data map(to : table)
#pragma omp target enter data map(to : table)
  WANT(present(&table), 7);
  table.rows[2].values[0] = 5;
#pragma omp target update to(table)
#pragma omp target map(always, from : table)
  table.rows[2].values[0] *= 2;
  WANT(table.rows[2].values[0], 10);
#pragma omp target exit data map(delete : table)
  WANT(present(&table), 0);
  return verdict();
}
