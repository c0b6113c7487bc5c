// Events and their pools.
#include "double.h"

struct _ze_event_pool_handle_t {
  struct handle handle;
  uint32_t count;
  bool taken[];
};

ze_result_t zeEventPoolCreate(ze_context_handle_t context, const ze_event_pool_desc_t *description,
                              uint32_t device_count, ze_device_handle_t *devices,
                              ze_event_pool_handle_t *pool) {
  ENTER;
  REQUIRE_LIVE(context, CONTEXT);
  REQUIRE_TYPE(description, EVENT_POOL_DESC);
  REQUIRE(description->flags == ZE_EVENT_POOL_FLAG_HOST_VISIBLE, UNSUPPORTED_FEATURE);
  REQUIRE(!device_count || devices[0], INVALID_NULL_HANDLE);
  trace("pool of %u events", description->count);
  *pool = make_handle(context, POOL, sizeof **pool + description->count);
  (*pool)->count = description->count;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventPoolDestroy(ze_event_pool_handle_t pool) {
  ENTER;
  DESTROY(pool, POOL);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventCreate(ze_event_pool_handle_t pool, const ze_event_desc_t *description,
                          ze_event_handle_t *event) {
  ENTER;
  REQUIRE_LIVE(pool, POOL);
  REQUIRE_TYPE(description, EVENT_DESC);
  REQUIRE(description->index < pool->count && !pool->taken[description->index], INVALID_ARGUMENT);
  // With a narrower scope, the host might not see what a command wrote.
  REQUIRE(description->signal & ZE_EVENT_SCOPE_FLAG_HOST, UNSUPPORTED_FEATURE);
  *event = make_handle(pool->handle.context, EVENT, sizeof **event);
  (*event)->pool = pool;
  (*event)->index = description->index;
  pool->taken[description->index] = true;
  pool->handle.users++;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventDestroy(ze_event_handle_t event) {
  ENTER;
  DESTROY(event, EVENT);
  event->pool->taken[event->index] = false;
  event->pool->handle.users--;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeEventHostReset(ze_event_handle_t event) {
  ENTER;
  REQUIRE_LIVE(event, EVENT);
  REQUIRE(event->handle.users == 0, HANDLE_OBJECT_IN_USE);
  event->signalled = event->was_asked = false;
  return ZE_RESULT_SUCCESS;
}

// The first question without patience is always too early.
ze_result_t zeEventHostSynchronize(ze_event_handle_t event, uint64_t timeout) {
  ENTER;
  REQUIRE_LIVE(event, EVENT);
  if (event->signalled)
    return ZE_RESULT_SUCCESS;
  REQUIRE(event->signaller, INVALID_SYNCHRONIZATION_OBJECT);
  if (!timeout && !event->was_asked) {
    event->was_asked = true;
    return ZE_RESULT_NOT_READY;
  }
  run(event->signaller);
  return event->handle.context->lost ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_SUCCESS;
}
