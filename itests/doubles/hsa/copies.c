// Copies. Each engine has a thread, and nothing but their signals orders copies on different ones.
#include "double.h"
#include <pthread.h>

// As on an MI300, engine 0 is the fast one to the device and engines 1 and 2 are to the host.
// Engine 3 serves links between GPUs, and engine 4 is never free. The last two are ROCr's own
// choice and its shader.
enum { FREE_ENGINES = 0xF, ANY_ENGINE = 5, SHADER, ENGINES };

// A smaller copy within one GPU goes to an engine.
enum { MIN_SHADER_BYTES = 1 << 20 };

struct copy {
  void *to;
  const void *from;
  size_t bytes;
  hsa_signal_t awaited, completion;
  struct copy *next;
};

static struct engine {
  struct copy *first, **last;
  pthread_cond_t has_work;
} engines[ENGINES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static void *run_engine(void *argument) {
  struct engine *engine = argument;
  for (;;) {
    pthread_mutex_lock(&lock);
    while (!engine->first)
      pthread_cond_wait(&engine->has_work, &lock);
    struct copy *copy = engine->first;
    if (!(engine->first = copy->next))
      engine->last = &engine->first;
    pthread_mutex_unlock(&lock);
    signal_wait_for_zero(copy->awaited);
    memmove(memory_view(copy->to), memory_view(copy->from), copy->bytes);
    hsa_signal_subtract_screlease(copy->completion, 1);
    free(copy);
  }
}

static hsa_status_t start_copy(int number, void *to, hsa_agent_t to_agent, const void *from,
                               hsa_agent_t from_agent, size_t bytes, uint32_t count,
                               const hsa_signal_t *awaited, hsa_signal_t completion) {
  hsa_agent_t gpu = is_gpu(to_agent) ? to_agent : from_agent;
  REQUIRE(is_gpu(gpu) && gpu_reaches(gpu, to, bytes) && gpu_reaches(gpu, from, bytes),
          INVALID_ARGUMENT);
  REQUIRE(count <= 1 && !count == !awaited && signal_of(completion)->value > 0, INVALID_ARGUMENT);
  trace(number == SHADER       ? "copy %zu bytes by the shader"
        : number == ANY_ENGINE ? "copy %zu bytes by any engine"
                               : "copy %zu bytes by engine %d",
        bytes, number);
  struct copy *copy = zeroed(sizeof *copy);
  *copy = (struct copy){to, from, bytes, count ? *awaited : (hsa_signal_t){0}, completion, NULL};
  struct engine *engine = &engines[number];
  pthread_mutex_lock(&lock);
  if (!engine->last) {
    *engine = (struct engine){NULL, &engine->first, PTHREAD_COND_INITIALIZER};
    start_thread(run_engine, engine);
  }
  *engine->last = copy;
  engine->last = &copy->next;
  pthread_cond_signal(&engine->has_work);
  pthread_mutex_unlock(&lock);
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy(void *to, hsa_agent_t to_agent, const void *from,
                                       hsa_agent_t from_agent, size_t bytes, uint32_t count,
                                       const hsa_signal_t *awaited, hsa_signal_t completion) {
  ENTER;
  bool by_shader = to_agent.handle == from_agent.handle && bytes >= MIN_SHADER_BYTES;
  return start_copy(by_shader ? SHADER : ANY_ENGINE, to, to_agent, from, from_agent, bytes, count,
                    awaited, completion);
}

hsa_status_t hsa_amd_memory_fill(void *address, uint32_t value, size_t count) {
  ENTER;
  for (size_t index = 0; index < count; index++)
    ((uint32_t *)memory_view(address))[index] = value;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_memory_copy(void *to, const void *from, size_t bytes) {
  ENTER;
  memmove(memory_view(to), memory_view(from), bytes);
  return HSA_STATUS_SUCCESS;
}

#ifndef OLD_ROCR
hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t to_agent, hsa_agent_t from_agent,
                                               uint32_t *free_engines) {
  ENTER;
  REQUIRE(is_gpu(to_agent) || is_gpu(from_agent), INVALID_AGENT);
  *free_engines = FREE_ENGINES;
  return HSA_STATUS_SUCCESS;
}

// From ROCr 7.0, and so not in the headers.
__attribute__((visibility("default"))) hsa_status_t hsa_amd_memory_get_preferred_copy_engine(
    hsa_agent_t to_agent, hsa_agent_t from_agent, uint32_t *preferred) {
  ENTER;
  REQUIRE(is_gpu(to_agent) || is_gpu(from_agent), INVALID_AGENT);
  *preferred = !is_gpu(from_agent) ? 0x1 : !is_gpu(to_agent) ? 0x16 : 0x8;
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(void *to, hsa_agent_t to_agent, const void *from,
                                                 hsa_agent_t from_agent, size_t bytes,
                                                 uint32_t count, const hsa_signal_t *awaited,
                                                 hsa_signal_t completion,
                                                 hsa_amd_sdma_engine_id_t engine, bool forced) {
  ENTER;
  REQUIRE(__builtin_popcount(engine) == 1 && (engine & FREE_ENGINES) &&
              (!forced || to_agent.handle == from_agent.handle),
          INVALID_ARGUMENT);
  return start_copy(__builtin_ctz(engine), to, to_agent, from, from_agent, bytes, count, awaited,
                    completion);
}
#endif
