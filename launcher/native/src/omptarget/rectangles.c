// omp_target_memcpy_rect, as one copy for each contiguous piece.
#include "omptarget.h"

struct side {
  const void *base;
  const size_t *offsets, *extents;
  int device;
  size_t steps[MAX_DIMENSIONS]; // Bytes from one index to the next.
  size_t position;
};

// Checks all of one side first, so that a copy that fails has changed nothing.
static bool measure(struct side *side, size_t element_size, int rank, const size_t *volume) {
  size_t step = element_size, end = element_size;
  for (int dimension = rank - 1; dimension >= 0; dimension--) {
    size_t offset = side->offsets[dimension], extent = side->extents[dimension];
    side->steps[dimension] = step;
    if (offset > extent || volume[dimension] > extent - offset ||
        __builtin_mul_overflow(step, extent, &step)) {
      print_error(
          "omp_target_memcpy_rect: %zu elements from %zu do not fit dimension %d, which has "
          "%zu [OL_ERRC_INVALID_SIZE]",
          volume[dimension], offset, dimension, extent);
      return false;
    }
    side->position += offset * side->steps[dimension];
    end += (offset + volume[dimension] - 1) * side->steps[dimension];
  }
  return is_host(side->device) ||
         call_java(OP_CHECK_RANGE, side->device, WORD(side->base), (int64_t)end, 0, 0) == 0;
}

int copy_rectangle(void *to_base, const void *from_base, size_t element_size, int rank,
                   const size_t *volume, const size_t *to_offsets, const size_t *from_offsets,
                   const size_t *to_extents, const size_t *from_extents, int to_device,
                   int from_device) {
  if (!to_base && !from_base)
    return MAX_DIMENSIONS;
  if (!to_base || !from_base || element_size == 0 || rank < 1 || rank > MAX_DIMENSIONS || !volume ||
      !to_offsets || !from_offsets || !to_extents || !from_extents) {
    print_error(
        "omp_target_memcpy_rect: a pointer is null, elements have no size, or the rank is not "
        "1 to %d [OL_ERRC_INVALID_ARGUMENT]",
        MAX_DIMENSIONS);
    return OFFLOAD_FAIL;
  }
  for (int dimension = 0; dimension < rank; dimension++)
    if (volume[dimension] == 0)
      return OFFLOAD_SUCCESS;
  struct side to = {
      .base = to_base, .offsets = to_offsets, .extents = to_extents, .device = to_device};
  struct side from = {
      .base = from_base, .offsets = from_offsets, .extents = from_extents, .device = from_device};
  if (!measure(&to, element_size, rank, volume) || !measure(&from, element_size, rank, volume))
    return OFFLOAD_FAIL;

  size_t piece = element_size, indices[MAX_DIMENSIONS] = {0};
  while (rank > 0 && to.steps[rank - 1] == piece && from.steps[rank - 1] == piece)
    piece *= volume[--rank];
  for (int dimension = 0; dimension >= 0;) {
    if (copy_bytes(to_base, from_base, piece, to.position, from.position, to_device, from_device))
      return OFFLOAD_FAIL;
    for (dimension = rank - 1; dimension >= 0; dimension--) {
      to.position += to.steps[dimension];
      from.position += from.steps[dimension];
      if (++indices[dimension] < volume[dimension])
        break;
      to.position -= volume[dimension] * to.steps[dimension];
      from.position -= volume[dimension] * from.steps[dimension];
      indices[dimension] = 0;
    }
  }
  return OFFLOAD_SUCCESS;
}

EXPORT int omp_target_memcpy_rect(void *to, const void *from, size_t element_size, int rank,
                                  const size_t *volume, const size_t *to_offsets,
                                  const size_t *from_offsets, const size_t *to_extents,
                                  const size_t *from_extents, int to_device, int from_device) {
  caller = CALLER;
  return copy_rectangle(to, from, element_size, rank, volume, to_offsets, from_offsets, to_extents,
                        from_extents, to_device, from_device);
}
