// Under unified shared memory, close makes a copy only where kernels would not reach the original.
// RUN:
// RUN: GANTRY_CHECK=on => 0 (.*waste: .*\n)*.*check: 0 bugs and .*
// RUN: present => 1 gantry: error: .*'cells' .*'present' modifier.*
// RUN: grow => 1 gantry: error: .*cannot map 'cells' .* beyond the mapping of 'cells\[0:2\]'.*
// DOUBLE: GPU_DOUBLE_HOST_ACCESS=1
// LOCAL: another rank shares no memory.
#include <omp.h>
#pragma omp requires unified_shared_memory
#include "check.h"

#define PRESENT(item) omp_target_is_present(&(item), 0)
#define COPIED(item) (PRESENT(item) && omp_get_mapped_ptr(&(item), 0) != &(item))

struct Node {
  int value;
  Node *next;
};

struct Row {
  int length, *cells;
};
#pragma omp declare mapper(deep : Row row) map(row, row.cells[0 : row.length])

static void nested() {
  int cells[64] = {0, 0, 0, 20};
#pragma omp target data map(cells[0 : 8])
  {
#pragma omp target map(close, alloc : cells[0 : 8])
    cells[4] = cells[3] + 1;
#pragma omp target map(close, alloc : cells)
    cells[63] = cells[4] + 1;
  }
  WANT(cells[4] * 100 + cells[63], 2122);

#pragma omp target enter data map(close, to : cells)
  WANT(COPIED(cells), 1);
#pragma omp target map(cells[3 : 1])
  cells[3]++;
  WANT(cells[3], 20);
#pragma omp target exit data map(from : cells)
  WANT(cells[3], 21);
  WANT(PRESENT(cells), 0);
}

static void members() {
  Node node = {1, &node};
#pragma omp target map(close, tofrom : node.value, node.next)
  node.value += node.next != nullptr;
  WANT(node.value, 2);
  WANT(PRESENT(node.value), 0);
}

static void pointers() {
  int cells[4] = {0};
  Row row = {4, cells};
#pragma omp target map(row) map(close, tofrom : row.cells[0 : 4])
  row.cells[0] = 1;

#pragma omp target data map(close, tofrom : row.cells[0 : 4])
  {
    WANT(COPIED(cells), 1);
#pragma omp target map(row, row.cells[0 : 4])
    row.cells[1] = row.length--;
    WANT(row.cells, cells);
  }

  // The copy of the structure is not initialised, so only attaching gives it the pointer.
#pragma omp target map(close, alloc : row) map(row.cells[0 : 4])
  row.cells[2] = 2;

#pragma omp target data map(close, mapper(deep), tofrom : row)
  {
    WANT(COPIED(row) + COPIED(cells), 2);
#pragma omp target
    row.cells[0] += 4;
  }
  WANT(cells[0] * 100 + cells[1] * 10 + cells[2], 542);
  WANT(PRESENT(row) + PRESENT(cells), 0);
}

static void chain() {
  Node last = {1, nullptr}, middle = {2, &last}, first = {3, &middle};
#pragma omp target map(first) map(close, tofrom : first.next -> next[0 : 1], first.next[0 : 1])
  first.next->next->value = first.next->value++;
  WANT(middle.value * 10 + last.value, 32);

#pragma omp target data map(close, tofrom : last)
#pragma omp target map(first, first.next[0 : 1], first.next->next[0 : 1])
  first.next->next->value = 7;
  WANT(last.value, 7);
}

static void lambda() {
  int value = 1;
  auto add = [&value] { value += 2; };
#pragma omp target map(to : add) map(close, tofrom : value)
  {
    add();
    value *= 2;
  }
  WANT(value, 6);
}

int main(int argc, char **argv) {
  int cells[4] = {0};
  if (SCENARIO("present")) {
#pragma omp target enter data map(present, close, to : cells)
  }
  if (SCENARIO("grow")) {
#pragma omp target enter data map(close, to : cells[0 : 2])
#pragma omp target enter data map(to : cells)
  }
  nested();
  members();
  pointers();
  chain();
  lambda();
  return verdict_of(offload(1));
}
