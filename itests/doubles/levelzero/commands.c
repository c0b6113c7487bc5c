// Immediate command lists. Only events and barriers put their commands in order.
#include "double.h"

struct _ze_command_list_handle_t {
  struct handle handle;
  ze_device_handle_t device;
  bool computes;
  struct command *pending;
};

// Pageable memory is whatever is neither known nor the device's.
static bool is_reachable(const void *address, size_t bytes) {
  struct range range;
  return memory_find(address, 1, &range) ? memory_find(address, bytes, &range)
                                         : memory_view(address) == address;
}

static bool execute(struct command *command) {
  struct range range;
  switch (command->kind) {
  case BARRIER:
    return true;
  case COPY:
    return is_reachable(command->to, command->bytes) &&
           is_reachable(command->from, command->bytes) &&
           memmove(memory_view(command->to), memory_view(command->from), command->bytes);
  case FILL:
    return memory_find(command->to, command->bytes, &range) &&
           memset(memory_view(command->to), command->value, command->bytes);
  case STAMP:
    return memory_find(command->to, sizeof(uint64_t), &range) &&
           memcpy(memory_view(command->to), &(uint64_t){timer_of(command->list->device)},
                  sizeof(uint64_t));
  case LAUNCH:
    return machine_run(&command->launch) == FINISHED;
  }
}

// Returns an earlier command of the same list that has to run first.
static struct command *obstacle_to(struct command *command) {
  bool follows_all = command->kind == BARRIER && !command->wait_count;
  for (struct command *earlier = command->list->pending; earlier != command;
       earlier = earlier->next)
    if (follows_all || earlier->kind == BARRIER)
      return earlier;
  return NULL;
}

static void retire(struct command *command) {
  struct command **link = &command->list->pending;
  while (*link != command)
    link = &(*link)->next;
  *link = command->next;
  command->list->handle.users--;
  for (uint32_t index = 0; index < command->wait_count; index++)
    command->waits[index]->handle.users--;
  if (command->signal) {
    command->signal->signalled = true;
    command->signal->signaller = NULL;
    command->signal->handle.users--;
  }
  if (command->kernel)
    command->kernel->users--;
  free((void *)command->launch.arguments);
  free(command->waits);
  free(command);
}

void run(struct command *command) {
  for (struct command *obstacle; (obstacle = obstacle_to(command));)
    run(obstacle);
  for (uint32_t index = 0; index < command->wait_count; index++)
    if (command->waits[index]->signaller)
      run(command->waits[index]->signaller);
  ze_context_handle_t context = command->list->handle.context;
  context->lost = context->lost || !execute(command);
  retire(command);
}

ze_result_t append(ze_command_list_handle_t list, struct command command, ze_event_handle_t signal,
                   uint32_t wait_count, ze_event_handle_t *waits) {
  REQUIRE_LIVE(list, LIST);
  REQUIRE(list->computes || command.kind != LAUNCH, INVALID_COMMAND_LIST_TYPE);
  for (uint32_t index = 0; index < wait_count; index++) {
    REQUIRE_LIVE(waits[index], EVENT);
    REQUIRE(waits[index]->handle.context == list->handle.context, INVALID_SYNCHRONIZATION_OBJECT);
    REQUIRE(waits[index]->signalled || waits[index]->signaller, INVALID_SYNCHRONIZATION_OBJECT);
  }
  if (signal) {
    REQUIRE_LIVE(signal, EVENT);
    REQUIRE(!signal->signalled && !signal->signaller, INVALID_SYNCHRONIZATION_OBJECT);
  }
  struct command **link = &list->pending;
  while (*link)
    link = &(*link)->next;
  command.list = list;
  command.signal = signal;
  command.wait_count = wait_count;
  command.waits = zeroed(wait_count * sizeof *waits);
  for (uint32_t index = 0; index < wait_count; index++)
    (command.waits[index] = waits[index])->handle.users++;
  *link = memcpy(zeroed(sizeof command), &command, sizeof command);
  list->handle.users++;
  if (command.kernel)
    command.kernel->users++;
  if (signal) {
    signal->signaller = *link;
    signal->handle.users++;
  }
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListCreateImmediate(ze_context_handle_t context, ze_device_handle_t device,
                                         const ze_command_queue_desc_t *description,
                                         ze_command_list_handle_t *list) {
  ENTER;
  REQUIRE_LIVE(context, CONTEXT);
  REQUIRE_TYPE(description, COMMAND_QUEUE_DESC);
  REQUIRE(description->ordinal == COMPUTE_GROUP ||
              (description->ordinal == COPY_GROUP && has_copy_engines(device)),
          INVALID_ARGUMENT);
  REQUIRE(description->index < ENGINES, INVALID_ARGUMENT);
  REQUIRE(description->mode == ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS, UNSUPPORTED_FEATURE);
  *list = make_handle(context, LIST, sizeof **list);
  (*list)->device = device;
  (*list)->computes = description->ordinal == COMPUTE_GROUP;
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListDestroy(ze_command_list_handle_t list) {
  ENTER;
  DESTROY(list, LIST);
  return ZE_RESULT_SUCCESS;
}

ze_result_t zeCommandListAppendBarrier(ze_command_list_handle_t list, ze_event_handle_t signal,
                                       uint32_t wait_count, ze_event_handle_t *waits) {
  ENTER;
  return append(list, (struct command){.kind = BARRIER}, signal, wait_count, waits);
}

ze_result_t zeCommandListAppendMemoryCopy(ze_command_list_handle_t list, void *to, const void *from,
                                          size_t bytes, ze_event_handle_t signal,
                                          uint32_t wait_count, ze_event_handle_t *waits) {
  ENTER;
  trace("copy of %zu bytes on a %s engine", bytes, list->computes ? "compute" : "copy");
  return append(list, (struct command){.kind = COPY, .to = to, .from = from, .bytes = bytes},
                signal, wait_count, waits);
}

ze_result_t zeCommandListAppendMemoryFill(ze_command_list_handle_t list, void *to,
                                          const void *pattern, size_t pattern_bytes, size_t bytes,
                                          ze_event_handle_t signal, uint32_t wait_count,
                                          ze_event_handle_t *waits) {
  ENTER;
  REQUIRE(pattern_bytes == 1, UNSUPPORTED_SIZE);
  struct command fill = {.kind = FILL, .to = to, .bytes = bytes, .value = *(uint8_t *)pattern};
  return append(list, fill, signal, wait_count, waits);
}

ze_result_t zeCommandListAppendWriteGlobalTimestamp(ze_command_list_handle_t list, uint64_t *to,
                                                    ze_event_handle_t signal, uint32_t wait_count,
                                                    ze_event_handle_t *waits) {
  ENTER;
  return append(list, (struct command){.kind = STAMP, .to = to}, signal, wait_count, waits);
}
