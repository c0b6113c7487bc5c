// Copies of every shape between the host and devices, associations, allocators and UIDs.
// DOUBLE: GPU_DOUBLE_DEVICES=4
#include "check.h"

void *llvm_omp_target_lock_mem(void *, size_t, int);
void llvm_omp_target_unlock_mem(void *, int);
int __tgt_print_device_info(long);

static void rectangles(void) {
  int from[4][5][6], to[3][4][6] = {0}, wrong = 0;
  for (int at = 0; at < 120; at++)
    from[at / 30][at / 6 % 5][at % 6] = at + 1;
  size_t volume[] = {2, 3, 6}, from_at[] = {2, 1, 0}, to_at[] = {1, 1, 0}, from_size[] = {4, 5, 6},
         to_size[] = {3, 4, 6};
  int other = device_or_last(1);
  void *first = omp_target_alloc(sizeof from, 0), *second = omp_target_alloc(sizeof to, other);
  omp_target_memset(second, 0, sizeof to, other);
  WANT(omp_target_memcpy(first, from, sizeof from, 0, 0, 0, -1), 0);
  WANT(omp_target_memcpy_rect(second, first, sizeof(int), 3, volume, to_at, from_at, to_size,
                              from_size, other, 0),
       0);
  WANT(omp_target_memcpy(to, second, sizeof to, 0, 0, -1, other), 0);
  for (int at = 0; at < 72; at++) {
    int plane = at / 24, row = at / 6 % 4;
    wrong += to[plane][row][at % 6] != (plane && row ? from[plane + 1][row][at % 6] : 0);
  }
  WANT(wrong, 0);
  WANT(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 0, 0) >= 3, 1);
}

static void asynchronous(void) {
  int source[4] = {0}, result[4] = {0}, *block = omp_target_alloc(sizeof source, 0);
  size_t volume[] = {1}, at[] = {1}, size[] = {4};
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : source)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : source) shared(source)
    usleep(50000), source[0] = 11, source[1] = 12;
    WANT(omp_target_memset_async(block, 0xFF, sizeof source, 0, 1, &order), block);
    WANT(omp_target_memcpy_async(block, source, sizeof(int), 0, 0, 0, -1, 1, &order), 0);
    WANT(omp_target_memcpy_rect_async(block, source, sizeof(int), 1, volume, at, at, size, size, 0,
                                      -1, 1, &order),
         0);
    WANT(omp_target_memcpy_async(result, block, sizeof result, 0, 0, -1, 0, 1, &order), 0);
#pragma omp taskwait
  }
  WANT(result[0] * 100 + result[1] + result[3], 1111);
}

static void associations(void) {
  int host[4] = {0}, *storage = omp_target_alloc(8 * sizeof(int), 0), value = 0;
  WANT(omp_target_associate_ptr(host, storage, sizeof host, sizeof host, 0), 0);
  WANT(omp_target_associate_ptr(host, storage, sizeof host, sizeof host, 0), 0);
  WANT(omp_get_mapped_ptr(host + 1, 0), storage + 5);
#pragma omp target map(host)
  host[1] = 8;
#pragma omp target exit data map(delete : host)
  omp_target_memcpy(&value, storage, sizeof value, 0, 5 * sizeof value, -1, 0);
  WANT(value * 10 + host[1], 80);
  WANT(omp_target_disassociate_ptr(host, 0), 0);
  WANT(omp_target_is_present(host, 0), 0);
}

static void allocators(void) {
  if (on_remote_device())
    return;
  omp_allocator_handle_t kinds[] = {llvm_omp_target_host_mem_alloc,
                                    llvm_omp_target_shared_mem_alloc};
  for (int kind = 0; kind < 2; kind++) {
    int *memory = omp_alloc(sizeof *memory, kinds[kind]);
    *memory = 20;
#pragma omp target is_device_ptr(memory)
    ++*memory;
    WANT(*memory, 21);
    omp_set_default_device(device_or_last(1 - kind));
    omp_free(memory, kinds[kind]);
  }
  char locked[100];
  char *whole = llvm_omp_target_lock_mem(locked, sizeof locked, 0);
  WANT(whole != NULL && llvm_omp_target_lock_mem(locked + 10, 10, 0) == whole + 10, 1);
  llvm_omp_target_unlock_mem(locked + 10, 0);
  llvm_omp_target_unlock_mem(locked, 0);
}

int main(void) {
  rectangles();
  asynchronous();
  associations();
  allocators();
  for (int device = 0; device <= omp_get_num_devices(); device++)
    WANT(omp_get_device_from_uid(omp_get_uid_from_device(device)), device);
  char description[512] = {0};
  FILE *terminal = stdout;
  stdout = fmemopen(description, sizeof description, "w");
  int printed = __tgt_print_device_info(device_or_last(2));
  fclose(stdout);
  stdout = terminal;
  WANT(printed && strstr(description, omp_get_uid_from_device(device_or_last(2))), 1);
  WANT(omp_get_device_from_uid("no such device"), omp_invalid_device);
  return verdict();
}
