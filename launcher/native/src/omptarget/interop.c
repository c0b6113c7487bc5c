// The interop construct, in the calls of OpenMP 5.1 and of 6.0.
#include "interop.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { TYPE_TARGETSYNC = 1, COMPILER_TYPE_TARGETSYNC = 2, FLAG_IMPLICIT = 0x1, RETURN_OTHER = -6 };

struct context {
  uint32_t version, flags;
  int32_t thread;
};

struct dependences {
  int32_t count, unaliased_count;
  struct dependence *list, *unaliased;
};

static pthread_key_t implicit_objects;
static atomic_bool implicit_objects_exist;

// This comes first in every call: the construct orders tasks even when there is no object.
static void await(struct location *location, const struct context *context,
                  const struct dependences *dependences) {
  if (dependences && dependences->count + dependences->unaliased_count > 0 && __kmpc_omp_wait_deps)
    __kmpc_omp_wait_deps(location, context ? context->thread : __kmpc_global_thread_num(location),
                         dependences->count, dependences->list, dependences->unaliased_count,
                         dependences->unaliased);
}

static void run_completions(struct interop *object) {
  struct completion *oldest_first = NULL, *next;
  for (struct completion *completion = atomic_exchange(&object->completions, NULL); completion;
       completion = next) {
    next = completion->next;
    completion->next = oldest_first;
    oldest_first = completion;
  }
  for (; oldest_first; oldest_first = next) {
    next = oldest_first->next;
    oldest_first->callback(object, oldest_first->data);
    free(oldest_first);
  }
}

static void synchronize(struct interop *object, bool ending) {
  if (object->handles.queue_token && guest_is_running())
    call_java(OP_INTEROP_FINISH, object->handles.queue_token, ending, 0, 0, 0);
  object->used_since_sync = false;
  run_completions(object);
}

static void release_implicit_objects(void *first) {
  for (struct interop *object = first, *next; object; object = next) {
    next = object->next_implicit;
    synchronize(object, true);
    free(object);
  }
}

static void create_key(void) {
  implicit_objects_exist = pthread_key_create(&implicit_objects, release_implicit_objects) == 0;
}

static struct interop *own_implicit_objects(void) {
  return implicit_objects_exist ? pthread_getspecific(implicit_objects) : NULL;
}

static struct interop *create(int64_t device, bool with_queue, int32_t count,
                              const struct preference *preferences) {
  struct interop *object = calloc(1, sizeof *object + (size_t)count * sizeof *preferences);
  if (!object)
    fatal("out of memory for an interop object");
  object->preference_count = count;
  if (count > 0)
    memcpy(object->preferences, preferences, (size_t)count * sizeof *preferences);
  if (call_java(OP_INTEROP_CREATE, device, with_queue, count, WORD(preferences),
                WORD(&object->handles)))
    return object;
  free(object);
  return NULL;
}

static struct interop *reuse_or_create(int64_t device, bool with_queue, int32_t count,
                                       const struct preference *preferences) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, create_key);
  struct interop *object = own_implicit_objects();
  while (object &&
         !(object->handles.device_number == device &&
           (object->handles.queue_token != 0) == with_queue && object->preference_count == count &&
           (count == 0 ||
            memcmp(object->preferences, preferences, (size_t)count * sizeof *preferences) == 0)))
    object = object->next_implicit;
  if (!object && (object = create(device, with_queue, count, preferences))) {
    object->implicit = true;
    object->next_implicit = own_implicit_objects();
    pthread_setspecific(implicit_objects, object);
  }
  if (object)
    object->used_since_sync = true;
  return object;
}

EXPORT struct interop *__tgt_interop_get(struct location *location, int32_t type, int64_t device,
                                         int32_t count, const struct preference *preferences,
                                         const struct context *context,
                                         const struct dependences *dependences) {
  await(location, context, dependences);
  if (!offload_is_ready())
    return NULL;
  count = preferences && count > 0 ? count : 0;
  bool implicit = context && context->flags & FLAG_IMPLICIT;
  return (implicit ? reuse_or_create : create)(device_of_construct(device), type == TYPE_TARGETSYNC,
                                               count, preferences);
}

EXPORT int __tgt_interop_use60(struct location *location, struct interop *object,
                               const struct context *context,
                               const struct dependences *dependences) {
  await(location, context, dependences);
  if (object)
    synchronize(object, false);
  return OFFLOAD_SUCCESS;
}

EXPORT int __tgt_interop_release(struct location *location, struct interop *object,
                                 const struct context *context,
                                 const struct dependences *dependences) {
  await(location, context, dependences);
  if (object)
    synchronize(object, !object->implicit);
  if (object && !object->implicit)
    free(object);
  return OFFLOAD_SUCCESS;
}

// libomp calls this at a thread's barriers and taskwaits.
EXPORT void __tgt_target_sync(struct location *location, int thread, void *task, void *event) {
  (void)location, (void)thread, (void)task, (void)event;
  for (struct interop *object = own_implicit_objects(); object; object = object->next_implicit)
    if (object->used_since_sync || object->completions)
      synchronize(object, false);
}

// The callback runs once, after the object's work has next been waited for.
EXPORT int ompx_interop_add_completion_callback(struct interop *object,
                                                void (*callback)(struct interop *, void *),
                                                void *data) {
  struct completion *completion = object && callback ? malloc(sizeof *completion) : NULL;
  if (!completion)
    return RETURN_OTHER;
  *completion = (struct completion){callback, data, object->completions};
  while (!atomic_compare_exchange_weak(&object->completions, &completion->next, completion))
    ;
  return 0;
}

// Waiting is always allowed, so nowait changes nothing in these three.
#define AWAITING(count, list)                                                                      \
  &(struct context){.thread = thread}, &(struct dependences) { count, 0, list, NULL }

EXPORT void __tgt_interop_init(struct location *location, int32_t thread, struct interop **object,
                               int32_t type, int32_t device, int32_t count, struct dependence *list,
                               int32_t nowait) {
  (void)nowait;
  *object = __tgt_interop_get(location, type == COMPILER_TYPE_TARGETSYNC, device, 0, NULL,
                              AWAITING(count, list));
}

EXPORT void __tgt_interop_use(struct location *location, int32_t thread, struct interop **object,
                              int32_t device, int32_t count, struct dependence *list,
                              int32_t nowait) {
  (void)device, (void)nowait;
  __tgt_interop_use60(location, *object, AWAITING(count, list));
}

EXPORT void __tgt_interop_destroy(struct location *location, int32_t thread,
                                  struct interop **object, int32_t device, int32_t count,
                                  struct dependence *list, int32_t nowait) {
  (void)device, (void)nowait;
  __tgt_interop_release(location, *object, AWAITING(count, list));
  *object = NULL;
}
