// Finds the ranges that a library's call will read or write.
#include "shared.h"
#include <dlfcn.h>

// As ISO_Fortran_binding.h lays it out for flang.
struct descriptor {
  uintptr_t base;
  size_t element_bytes;
  int32_t version;
  uint8_t rank, type, attribute, extra;
  struct axis {
    int64_t lower, extent, stride_bytes;
  } axes[];
};

struct visit {
  access_fn *access;
  uintptr_t code;
  enum deed deed;
  const struct descriptor *array;
};

static void visit_axis(const struct visit *visit, int rank, uintptr_t base) {
  size_t element_bytes = visit->array->element_bytes;
  if (rank == 0)
    return visit->access(visit->deed, base, element_bytes, visit->code);
  const struct axis *axis = &visit->array->axes[rank - 1];
  if (rank == 1 && visit->deed != LOADS && axis->stride_bytes == (int64_t)element_bytes &&
      axis->extent > 0)
    return visit->access(visit->deed, base, element_bytes * (size_t)axis->extent, visit->code);
  for (int64_t index = 0; index < axis->extent; index++)
    visit_axis(visit, rank - 1, base + (uintptr_t)(index * axis->stride_bytes));
}

static void visit_array(access_fn *access, uintptr_t code, enum deed deed, uintptr_t address) {
  const struct descriptor *array = (const struct descriptor *)address;
  if (array && array->base)
    visit_axis(&(struct visit){access, code, deed, array}, array->rank, array->base);
}

// Returns 0 for a datatype with gaps, whose bytes are not known. A handle is an int or a pointer,
// and either travels in a register.
static size_t bytes_of_datatype(uintptr_t datatype, bool in_fortran) {
  typedef int query_fn(uintptr_t, void *, void *, void *);
  query_fn *size_of = dlsym(RTLD_DEFAULT, in_fortran ? "pmpi_type_size_" : "PMPI_Type_size");
  query_fn *extent_of =
      dlsym(RTLD_DEFAULT, in_fortran ? "pmpi_type_get_extent_" : "PMPI_Type_get_extent");
  query_fn *true_extent_of =
      dlsym(RTLD_DEFAULT, in_fortran ? "pmpi_type_get_true_extent_" : "PMPI_Type_get_true_extent");
  int size = 0, status;
  int64_t lower, extent = 0, true_lower = 0, true_extent = 0;
  if (!size_of || !extent_of || !true_extent_of)
    return 0;
  size_of(datatype, &size, &status, NULL);
  extent_of(datatype, &lower, &extent, &status);
  true_extent_of(datatype, &true_lower, &true_extent, &status);
  return size == extent && size == true_extent && true_lower == 0 ? (size_t)size : 0;
}

// With MPI_IN_PLACE the datatype need not be valid, and that is in no mapped data. An MPI may also
// take a device's address.
static void visit_message(access_fn *access, uintptr_t code, enum deed deed, uintptr_t buffer,
                          int count, uintptr_t datatype, bool in_fortran) {
  if (count > 0 && hooks->watched_pages[watched_page_of(buffer)] && (intptr_t)buffer > PAGE_BYTES &&
      buffer - DEVICES_BEGIN >= AREA_BYTES)
    access(deed, buffer, (size_t)count * bytes_of_datatype(datatype, in_fortran), code);
}

void for_each_range(access_fn *access, uintptr_t code, enum deed deed, uintptr_t a, uintptr_t b,
                    uintptr_t c) {
  switch (deed) {
  case READS:
  case WRITES:
    return access(deed == READS ? READS : STORES, a, b * c, code);
  case COPIES:
    access(READS, a, b, code);
    return access(STORES, c, b, code);
  case READS_MESSAGE:
  case WRITES_MESSAGE:
    return visit_message(access, code, deed == READS_MESSAGE ? READS : STORES, a, (int)b, c, false);
  case READS_FORTRAN_MESSAGE:
  case WRITES_FORTRAN_MESSAGE:
    return visit_message(access, code, deed == READS_FORTRAN_MESSAGE ? READS : STORES, a, *(int *)b,
                         c, true);
  case READS_ELEMENTS:
    return visit_array(access, code, LOADS, a);
  case READS_ARRAY:
  case WRITES_ARRAY:
    return visit_array(access, code, deed == READS_ARRAY ? READS : STORES, a);
  default:
    return access(deed, a, b, code);
  }
}
