// Each memory routine is reported as what it is. A memset is no transfer.
#include "tool.h"

// OpenMP 6.0 numbers it so; libomp's header is older.
enum { MEMSET = 8 };

void *omp_target_memset(void *, int, size_t, int);

static struct operation {
  int kind, from_device, to_device;
  void *from, *to;
  size_t bytes;
} last;
static int count;

static void on_data(DATA_PARAMETERS) {
  if (endpoint == ompt_scope_end) {
    last = (struct operation){kind, from_device, to_device, from, to, bytes};
    count++;
  }
}

static void set_callbacks(void) { ON(target_data_op_emi, on_data); }

static void want_one(int kind, void *from, void *to, size_t bytes) {
  WANT(count, 1);
  WANT(last.kind, kind);
  WANT(last.from, from);
  WANT(last.to, to);
  WANT(last.bytes, bytes);
  count = 0;
}

int main(void) {
  char text[32] = "text";
  int host = omp_get_initial_device();
  char *first = omp_target_alloc(64, 0);
  want_one(ompt_target_data_alloc, NULL, first, 64);
  omp_target_memset(first, 7, 48, 0);
  want_one(MEMSET, NULL, first, 48);
  omp_target_memcpy(first, text, 8, 16, 1, 0, host);
  want_one(ompt_target_data_transfer_to_device, text + 1, first + 16, 8);
  WANT(last.from_device, host);
  WANT(last.to_device, 0);
  omp_target_memcpy(text, first, 4, 0, 32, host, 0);
  want_one(ompt_target_data_transfer_from_device, first + 32, text, 4);
  WANT(last.from_device, 0);
  WANT(last.to_device, host);
  WANT(text[3], 7);
  omp_target_memcpy(first, first, 4, 0, 32, 0, 0);
  want_one(ompt_target_data_transfer_from_device, first + 32, first, 4);
  WANT(last.to_device, 0);
  omp_target_associate_ptr(text, first, sizeof text, 0, 0);
  want_one(ompt_target_data_associate, text, first, sizeof text);
  omp_target_disassociate_ptr(text, 0);
  WANT(count--, 1);
  WANT(last.kind, ompt_target_data_disassociate);
  omp_target_free(first, 0);
  want_one(ompt_target_data_delete, first, NULL, 0);
  return verdict();
}
