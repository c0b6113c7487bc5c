// Queues, and the thread of each that runs its packets.
#include "double.h"
#include <pthread.h>

enum { MAX_WAVE_SCRATCH = 8387584 };

struct queue {
  hsa_queue_t public;
  _Atomic uint64_t written, read;
  hsa_agent_t agent;
  void (*on_error)(hsa_status_t, hsa_queue_t *, void *);
  void *data;
  bool profiles, has_met_memory_fault;
  int open_chains; // Runs of packets in which the latest has released only to the GPU itself.
  atomic_bool closing;
  pthread_t thread;
};

static int field(uint16_t header, int first_bit, int bits) {
  return header >> first_bit & ((1 << bits) - 1);
}

static hsa_status_t dispatch(struct queue *queue, const hsa_kernel_dispatch_packet_t *packet) {
  const struct code *code = (const struct code *)packet->kernel_object;
  const uint32_t threads[] = {packet->workgroup_size_x, packet->workgroup_size_y,
                              packet->workgroup_size_z};
  const uint32_t grid[] = {packet->grid_size_x, packet->grid_size_y, packet->grid_size_z};
  REQUIRE(packet->setup >= 1 && packet->setup <= 3 && !packet->reserved0 && !packet->reserved2,
          INVALID_PACKET_FORMAT);
  REQUIRE(threads[0] * threads[1] * threads[2] - 1 < code->kernel->max_threads,
          INVALID_PACKET_FORMAT);
  REQUIRE(packet->group_segment_size >= code->group_bytes &&
              packet->group_segment_size <= GROUP_BYTES,
          INVALID_ALLOCATION);
  REQUIRE(packet->private_segment_size >= code->private_bytes, INVALID_ALLOCATION);
  REQUIRE((uint64_t)packet->private_segment_size * wave_lanes() <= MAX_WAVE_SCRATCH,
          OUT_OF_RESOURCES);
  REQUIRE((uintptr_t)packet->kernarg_address % 16 == 0, INVALID_PACKET_FORMAT);
  REQUIRE(!code->argument_bytes ||
              gpu_reaches(queue->agent, packet->kernarg_address, code->argument_bytes),
          INVALID_PACKET_FORMAT);
  struct launch launch = {code->twin,
                          code->kernel,
                          packet->kernarg_address,
                          .lanes = wave_lanes(),
                          .dynamic_shared_bytes = packet->group_segment_size - code->group_bytes,
                          .reaches_host_memory = strstr(target(), "xnack+"),
                          .packet = packet};
  for (int axis = 0; axis < 3; axis++) {
    REQUIRE(grid[axis] && grid[axis] % threads[axis] == 0, INVALID_PACKET_FORMAT);
    launch.threads[axis] = threads[axis];
    launch.groups[axis] = grid[axis] / threads[axis];
  }
  trace("launch %s: %u groups of %u threads, %u shared bytes", code->kernel->name, launch.groups[0],
        threads[0], launch.dynamic_shared_bytes);
  trace("dispatch of %u groups on queue %lu", launch.groups[0], queue->public.id);
  trace("arguments in %s memory, and %u bytes of stack",
        memory_view(packet->kernarg_address) == packet->kernarg_address ? "host" : "device",
        packet->private_segment_size);
  enum outcome outcome = machine_run(&launch);
  queue->has_met_memory_fault = outcome == BAD_ADDRESS;
  if (outcome == BAD_ADDRESS)
    report_memory_fault(queue->agent);
  return outcome == FINISHED      ? HSA_STATUS_SUCCESS
         : outcome == BAD_ADDRESS ? HSA_STATUS_INFO_BREAK
                                  : HSA_STATUS_ERROR_EXCEPTION;
}

static hsa_status_t run_packet(struct queue *queue, hsa_kernel_dispatch_packet_t *packet) {
  uint16_t header = atomic_load((_Atomic uint16_t *)&packet->header);
  int type = field(header, HSA_PACKET_HEADER_TYPE, HSA_PACKET_HEADER_WIDTH_TYPE);
  REQUIRE(type == HSA_PACKET_TYPE_KERNEL_DISPATCH || type == HSA_PACKET_TYPE_BARRIER_AND,
          INVALID_PACKET_FORMAT);
  // What tells the host of its end has to release to it, and only what follows a release to the GPU
  // may acquire from the GPU alone.
  int acquires = field(header, HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE, 2);
  int releases = field(header, HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE, 2);
  REQUIRE(releases == HSA_FENCE_SCOPE_SYSTEM ||
              (releases == HSA_FENCE_SCOPE_AGENT && !packet->completion_signal.handle),
          INVALID_PACKET_FORMAT);
  REQUIRE(acquires == HSA_FENCE_SCOPE_SYSTEM ||
              (acquires == HSA_FENCE_SCOPE_AGENT && queue->open_chains > 0),
          INVALID_PACKET_FORMAT);
  queue->open_chains += (releases == HSA_FENCE_SCOPE_AGENT) - (acquires == HSA_FENCE_SCOPE_AGENT);
  trace("fences %d and %d", acquires, releases);
  // Only its own signal, or the next packet's barrier bit, can tell that a kernel has finished.
  REQUIRE(type != HSA_PACKET_TYPE_KERNEL_DISPATCH || packet->completion_signal.handle ||
              field(header, HSA_PACKET_HEADER_BARRIER, 1),
          INVALID_PACKET_FORMAT);
  if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH)
    return dispatch(queue, packet);
  for (int index = 0; index < 5; index++)
    signal_wait_for_zero(((hsa_barrier_and_packet_t *)packet)->dep_signal[index]);
  return HSA_STATUS_SUCCESS;
}

static uint64_t ticks(void) {
  uint64_t now = 0;
  hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now);
  return now;
}

// After an error, a queue does nothing more.
static void *consume(void *argument) {
  struct queue *queue = argument;
  for (;;) {
    hsa_signal_wait_scacquire(queue->public.doorbell_signal, HSA_SIGNAL_CONDITION_GTE, queue->read,
                              UINT64_MAX, HSA_WAIT_STATE_BLOCKED);
    if (queue->closing)
      return NULL;
    hsa_kernel_dispatch_packet_t *packet =
        (hsa_kernel_dispatch_packet_t *)queue->public.base_address +
        queue->read % queue->public.size;
    hsa_signal_t completion = packet->completion_signal;
    uint64_t start = queue->profiles ? ticks() : 0;
    hsa_status_t status = run_packet(queue, packet);
    if (status > HSA_STATUS_INFO_BREAK)
      queue->on_error(status, &queue->public, queue->data);
    if (status)
      return NULL;
    packet->header = HSA_PACKET_TYPE_INVALID;
    queue->read++;
    if (completion.handle) {
      signal_of(completion)->start = start;
      signal_of(completion)->end = queue->profiles ? ticks() : 0;
      hsa_signal_subtract_screlease(completion, 1);
    }
  }
}

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*on_error)(hsa_status_t, hsa_queue_t *, void *), void *data,
                              uint32_t private_hint, uint32_t group_hint, hsa_queue_t **made) {
  ENTER;
  static atomic_int count;
  REQUIRE(is_gpu(agent) && size >= 64 && !(size & (size - 1)) && on_error && private_hint &&
              group_hint,
          INVALID_ARGUMENT);
  hsa_signal_t doorbell = new_signal(-1);
  signal_of(doorbell)->is_doorbell = true;
  hsa_kernel_dispatch_packet_t *ring =
      (void *)memory_allocate(RANGE_PINNED, size * sizeof *ring, PAGE, NULL);
  for (uint32_t index = 0; index < size; index++)
    ring[index].header = HSA_PACKET_TYPE_INVALID;
  struct queue *queue = zeroed(sizeof *queue);
  *queue =
      (struct queue){{type, HSA_QUEUE_FEATURE_KERNEL_DISPATCH, ring, doorbell, size, 0, count++},
                     .agent = agent,
                     .on_error = on_error,
                     .data = data};
  trace("queue %lu has %u packets", queue->public.id, size);
  pthread_create(&queue->thread, NULL, consume, queue);
  *made = &queue->public;
  return HSA_STATUS_SUCCESS;
}

// A queue that waits for what will never come is left to itself.
hsa_status_t hsa_queue_destroy(hsa_queue_t *public) {
  ENTER;
  struct queue *queue = (struct queue *)public;
  // Up to version 6.3, the real one would wait for ever.
  REQUIRE(!queue->has_met_memory_fault, INVALID_QUEUE);
  queue->closing = true;
  signal_of(public->doorbell_signal)->is_doorbell = false;
  hsa_signal_store_screlease(public->doorbell_signal, INT64_MAX);
  if (queue->read != queue->written)
    return pthread_detach(queue->thread), HSA_STATUS_SUCCESS;
  pthread_join(queue->thread, NULL);
  memory_remove(public->base_address);
  return hsa_signal_destroy(public->doorbell_signal);
}

uint64_t hsa_queue_add_write_index_relaxed(const hsa_queue_t *queue, uint64_t count) {
  return atomic_fetch_add(&((struct queue *)queue)->written, count);
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t *queue) {
  return ((struct queue *)queue)->read;
}

hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t *queue, int enabled) {
  ENTER;
  ((struct queue *)queue)->profiles = enabled;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t *queue, hsa_amd_queue_priority_t priority) {
  ENTER;
  trace("queue %lu has priority %d", queue->id, priority);
  return HSA_STATUS_SUCCESS;
}
