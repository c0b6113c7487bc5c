// OMPT's device tracing interface. A buffer is an array of records, and a cursor is an address in
// it.
#include "bridge.h"
#include <dlfcn.h>
#include <pthread.h>
#include <time.h>

#define BIT(event) (UINT64_C(1) << (event))
#define OLDER_TYPES                                                                                \
  (BIT(ompt_callback_target) | BIT(ompt_callback_target_data_op) | BIT(ompt_callback_target_submit))
#define EMI_TYPES                                                                                  \
  (BIT(ompt_callback_target_emi) | BIT(ompt_callback_target_data_op_emi) |                         \
   BIT(ompt_callback_target_submit_emi))

struct device {
  int number, processors;
  atomic_bool recording, ended;
  // Guards the rest, and keeps buffers in order. A tool may call back while it is held.
  pthread_mutex_t lock;
  bool started, types_chosen;
  uint64_t types;
  ompt_callback_buffer_request_t request;
  ompt_callback_buffer_complete_t complete;
  char *buffer;
  size_t capacity, used;
  struct device *next;
};

// Only Java's one thread that initializes devices adds to it.
static struct device *_Atomic devices;

static double wall_time_offset;

static struct device *find(int number) {
  struct device *device = devices;
  while (device && device->number != number)
    device = device->next;
  return device;
}

// Returns null for anything but a handle.
static struct device *lock(ompt_device_t *handle) {
  struct device *device = devices;
  while (device && device != handle)
    device = device->next;
  if (device)
    pthread_mutex_lock(&device->lock);
  return device;
}

static int unlock(struct device *device, int result) {
  pthread_mutex_unlock(&device->lock);
  return result;
}

static void hand_back(struct device *device) {
  char *buffer = device->buffer;
  size_t used = device->used;
  device->buffer = NULL;
  device->capacity = device->used = 0;
  if (buffer)
    device->complete(device->number, buffer, used, (ompt_buffer_cursor_t)buffer, 1);
}

static bool make_room(struct device *device) {
  if (device->capacity - device->used >= sizeof(ompt_record_ompt_t))
    return true;
  hand_back(device);
  if (!device->buffer && device->started) {
    ompt_buffer_t *buffer = NULL;
    size_t bytes = 0;
    device->request(device->number, &buffer, &bytes);
    device->buffer = buffer;
    device->capacity = buffer ? bytes : 0;
  }
  return device->capacity - device->used >= sizeof(ompt_record_ompt_t);
}

void trace_record(int number, ompt_callbacks_t with_endpoints, ompt_callbacks_t older,
                  ompt_record_ompt_t *record) {
  struct device *device = find(number);
  if (!device || !device->recording)
    return;
  pthread_mutex_lock(&device->lock);
  record->type = device->types & BIT(with_endpoints) ? with_endpoints : older;
  if (device->recording && (device->types & BIT(record->type)) && make_room(device)) {
    memcpy(device->buffer + device->used, record, sizeof *record);
    device->used += sizeof *record;
  }
  pthread_mutex_unlock(&device->lock);
}

static ompt_set_result_t set_trace_ompt(ompt_device_t *handle, unsigned enable, unsigned type) {
  uint64_t types = type == 0   ? OLDER_TYPES | EMI_TYPES
                   : type < 64 ? BIT(type) & (OLDER_TYPES | EMI_TYPES)
                               : 0;
  struct device *device = lock(handle);
  if (!device)
    return ompt_set_error;
  if (types && enable && !device->types_chosen)
    device->types = 0;
  device->types_chosen |= types != 0;
  device->types = enable ? device->types | types : device->types & ~types;
  return (ompt_set_result_t)unlock(device, types ? ompt_set_always : ompt_set_never);
}

static int start_trace(ompt_device_t *handle, ompt_callback_buffer_request_t request,
                       ompt_callback_buffer_complete_t complete) {
  struct device *device = request && complete ? lock(handle) : NULL;
  if (!device)
    return 0;
  hand_back(device);
  device->request = request;
  device->complete = complete;
  device->recording = device->started = true;
  return unlock(device, 1);
}

static int pause_trace(ompt_device_t *handle, int begin_pause) {
  struct device *device = lock(handle);
  if (!device)
    return 0;
  device->recording = device->started && !begin_pause;
  return unlock(device, device->started);
}

static int flush_trace(ompt_device_t *handle) {
  struct device *device = lock(handle);
  if (!device)
    return 0;
  hand_back(device);
  return unlock(device, 1);
}

static int stop_trace(ompt_device_t *handle) {
  struct device *device = lock(handle);
  if (!device)
    return 0;
  device->recording = device->started = false;
  hand_back(device);
  return unlock(device, 1);
}

bool trace_end_device(int number) {
  struct device *device = find(number);
  return device && !atomic_exchange(&device->ended, true) && flush_trace(device);
}

int trace_device_count(void) {
  int count = 0;
  for (struct device *device = devices; device; device = device->next)
    count = device->number < count ? count : device->number + 1;
  return count;
}

static int advance_buffer_cursor(ompt_device_t *handle, ompt_buffer_t *buffer, size_t size,
                                 ompt_buffer_cursor_t current, ompt_buffer_cursor_t *next) {
  (void)handle;
  uint64_t offset = current - (uintptr_t)buffer;
  if (offset > size || size - offset < 2 * sizeof(ompt_record_ompt_t))
    return 0;
  *next = current + sizeof(ompt_record_ompt_t);
  return 1;
}

static ompt_record_t get_record_type(ompt_buffer_t *buffer, ompt_buffer_cursor_t current) {
  bool valid = buffer && current >= (uintptr_t)buffer &&
               (current - (uintptr_t)buffer) % sizeof(ompt_record_ompt_t) == 0;
  return valid ? ompt_record_ompt : ompt_record_invalid;
}

static ompt_record_ompt_t *get_record_ompt(ompt_buffer_t *buffer, ompt_buffer_cursor_t current) {
  return get_record_type(buffer, current) == ompt_record_ompt ? (ompt_record_ompt_t *)current
                                                              : NULL;
}

// No device has records of its own format.
static ompt_set_result_t set_trace_native(ompt_device_t *handle, int enable, int flags) {
  (void)handle, (void)enable, (void)flags;
  return ompt_set_never;
}

static void *get_record_native(ompt_buffer_t *buffer, ompt_buffer_cursor_t current, ompt_id_t *id) {
  (void)buffer, (void)current, (void)id;
  return NULL;
}

static ompt_record_abstract_t *get_record_abstract(void *record) {
  (void)record;
  return NULL;
}

static int get_device_num_procs(ompt_device_t *handle) {
  struct device *device = lock(handle);
  return device ? unlock(device, device->processors) : -1;
}

// Drivers put their devices' readings on the scale of this clock, which is also Java's.
static ompt_device_time_t get_device_time(ompt_device_t *handle) {
  (void)handle;
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

// The closest of a few pairs of readings leaves out a call's first cost, and any interruption.
static void measure_wall_time_offset(void) {
  void *libomp = dlopen("libomp.so.5", RTLD_LAZY | RTLD_NOLOAD);
  double (*omp_get_wtime)(void) = (double (*)(void))dlsym(libomp ?: RTLD_DEFAULT, "omp_get_wtime");
  dlerror(); // A program without OpenMP keeps the devices' scale.
  uint64_t closest = UINT64_MAX;
  for (int attempt = 0; omp_get_wtime && attempt < 8; attempt++) {
    uint64_t before = get_device_time(NULL);
    double wall_time = omp_get_wtime();
    uint64_t apart = get_device_time(NULL) - before;
    if (apart < closest) {
      closest = apart;
      wall_time_offset = wall_time - 1e-9 * (double)(before + apart / 2);
    }
  }
}

static double translate_time(ompt_device_t *handle, ompt_device_time_t time) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  (void)handle;
  pthread_once(&once, measure_wall_time_offset);
  return wall_time_offset + 1e-9 * (double)time;
}

ompt_device_t *trace_add_device(int number, int processors) {
  struct device *device = allocate(sizeof *device);
  *device = (struct device){.number = number,
                            .processors = processors,
                            .lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
                            .types = OLDER_TYPES | EMI_TYPES,
                            .next = devices};
  return devices = device;
}

ompt_interface_fn_t trace_look_up(const char *name) {
  OFFER(get_device_num_procs);
  OFFER(get_device_time);
  OFFER(translate_time);
  OFFER(set_trace_ompt);
  OFFER(set_trace_native);
  OFFER(start_trace);
  OFFER(pause_trace);
  OFFER(flush_trace);
  OFFER(stop_trace);
  OFFER(advance_buffer_cursor);
  OFFER(get_record_type);
  OFFER(get_record_ompt);
  OFFER(get_record_native);
  OFFER(get_record_abstract);
  return NULL;
}
