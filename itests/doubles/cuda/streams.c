// Streams, events and graphs.
#include "double.h"

struct CUevent_st {
  struct handle handle;
  bool timed;
  CUstream stream;
  uint64_t position, nanoseconds;
};

static CUstream streams;
// Destroying a stream does not wait for its work, which here runs with the next of any stream.
static CUstream destroyed;

static void append(struct work ***last, struct work work) {
  struct work *copy = zeroed(sizeof work);
  *copy = work;
  copy->next = NULL;
  **last = copy;
  *last = &copy->next;
}

CUresult submit(CUstream stream, struct work work) {
  REQUIRE_OWN(stream, STREAM);
  append(stream->capture ? &stream->capture->last : &stream->last, work);
  stream->submitted += !stream->capture;
  return CUDA_SUCCESS;
}

// Only the host's own memory may be unknown by the time that a copy runs.
static bool still_exists(const void *address, size_t bytes) {
  struct range range;
  return memory_view(address) == address || memory_find(address, bytes, &range);
}

static CUresult perform(struct work *work) {
  static const CUresult statuses[] = {[TRAPPED] = CUDA_ERROR_LAUNCH_FAILED,
                                      [BAD_ADDRESS] = CUDA_ERROR_ILLEGAL_ADDRESS,
                                      [MISALIGNED] = CUDA_ERROR_MISALIGNED_ADDRESS,
                                      [STUCK] = CUDA_ERROR_LAUNCH_TIMEOUT,
                                      [MISUSED] = CUDA_ERROR_LAUNCH_FAILED};
  if (work->kind == LAUNCH) {
    work->launch.arguments = work->owned;
    return statuses[machine_run(&work->launch)];
  }
  REQUIRE(still_exists(work->to, work->bytes) && still_exists(work->from, work->bytes),
          ILLEGAL_ADDRESS);
  if (work->kind == COPY)
    memmove(memory_view(work->to), work->owned ?: memory_view(work->from), work->bytes);
  if (work->kind == FILL && work->pattern_bytes == 1)
    memset(memory_view(work->to), work->pattern, work->bytes);
  else if (work->kind == FILL)
    for (size_t at = 0; at < work->bytes; at += work->pattern_bytes)
      memcpy((char *)memory_view(work->to) + at, &work->pattern, work->pattern_bytes);
  if (work->kind == RECORD)
    work->event->nanoseconds = nanoseconds();
  if (work->kind == CALL) {
    in_host_function = true;
    work->function((void *)work->from);
    in_host_function = false;
  }
  return CUDA_SUCCESS;
}

// Others may use the library while a piece of work runs.
static CUresult advance(CUstream stream, uint64_t position) {
  CUstream earlier = destroyed;
  destroyed = NULL;
  if (earlier)
    advance(earlier, earlier->submitted);
  CUcontext context = stream->handle.context;
  while (stream->done < position && !context->fault) {
    if (stream->busy) {
      wait_for_change();
      continue;
    }
    struct work *work = stream->first;
    stream->busy = true;
    if (work->kind == WAIT)
      advance(work->other, work->other_position);
    unlock_library();
    CUresult status = perform(work);
    lock_library();
    context->fault = context->fault ?: status;
    if (!(stream->first = work->next))
      stream->last = &stream->first;
    free(work->owned);
    free(work);
    stream->done++;
    stream->busy = false;
  }
  return context->fault;
}

CUresult finish(CUstream stream) {
  REQUIRE(!stream->capture, STREAM_CAPTURE_UNSUPPORTED);
  return advance(stream, stream->submitted);
}

CUresult finish_context(void) {
  for (CUstream stream = streams; stream; stream = stream->next)
    if (is_own(&stream->handle, STREAM))
      advance(stream, stream->submitted);
  return current->fault;
}

void await_running_work(void) {
  for (CUstream stream = streams; stream; stream = stream->next)
    for (uint64_t done = stream->done;
         stream->handle.context == current && stream->busy && stream->done == done;)
      wait_for_change();
}

// Work is not done when first asked about, and is when asked again.
static CUresult ask(CUstream stream, uint64_t position) {
  if (stream->done >= position)
    return CUDA_SUCCESS;
  stream->was_asked = !stream->was_asked;
  return stream->was_asked || stream->busy ? CUDA_ERROR_NOT_READY : advance(stream, position);
}

CUresult cuCtxSynchronize(void) {
  ENTER;
  return finish_context();
}

CUresult cuStreamCreate(CUstream *created, unsigned flags) {
  ENTER;
  REQUIRE(flags == CU_STREAM_NON_BLOCKING, INVALID_VALUE);
  CUstream stream = *created = make_handle(STREAM, sizeof *stream);
  stream->last = &stream->first;
  stream->next = streams;
  streams = stream;
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream) {
  ENTER;
  REQUIRE_OWN(stream, STREAM);
  advance(stream, 0);
  destroyed = stream;
  destroy_handle(&stream->handle);
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream) {
  ENTER;
  REQUIRE_OWN(stream, STREAM);
  return finish(stream);
}

CUresult cuStreamQuery(CUstream stream) {
  ENTER;
  REQUIRE_OWN(stream, STREAM);
  return ask(stream, stream->submitted);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  ENTER;
  REQUIRE(flags == 0 && event && event->handle.type == EVENT, INVALID_HANDLE);
  return event->stream ? submit(stream, (struct work){WAIT, .other = event->stream,
                                                      .other_position = event->position})
                       : CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *argument) {
  ENTER;
  return submit(stream, (struct work){CALL, .function = function, .from = argument});
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
  ENTER;
  *event = make_handle(EVENT, sizeof **event);
  (*event)->timed = !(flags & CU_EVENT_DISABLE_TIMING);
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  ENTER;
  REQUIRE_OWN(event, EVENT);
  destroy_handle(&event->handle);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  ENTER;
  REQUIRE_OWN(event, EVENT);
  REQUIRE_OWN(stream, STREAM);
  event->stream = stream;
  event->position = stream->submitted + 1;
  return submit(stream, (struct work){RECORD, .event = event});
}

CUresult cuEventQuery(CUevent event) {
  ENTER;
  REQUIRE_OWN(event, EVENT);
  return event->stream ? ask(event->stream, event->position) : CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
  ENTER;
  REQUIRE_OWN(event, EVENT);
  return event->stream ? advance(event->stream, event->position) : CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
  ENTER;
  REQUIRE_OWN(start, EVENT);
  REQUIRE_OWN(end, EVENT);
  REQUIRE(start->timed && start->stream && end->timed && end->stream, INVALID_HANDLE);
  REQUIRE(start->stream->done >= start->position && end->stream->done >= end->position, NOT_READY);
  *milliseconds = (int64_t)(end->nanoseconds - start->nanoseconds) / 1e6;
  return CUDA_SUCCESS;
}

static CUgraph make_graph(int type) {
  CUgraph graph = make_handle(type, sizeof *graph);
  graph->last = &graph->first;
  return graph;
}

static struct work duplicate(const struct work *work) {
  struct work copy = *work;
  if (work->owned)
    copy.owned = memcpy(zeroed(work->owned_bytes), work->owned, work->owned_bytes);
  return copy;
}

static CUresult destroy_graph(CUgraph graph, int type) {
  REQUIRE_OWN(graph, type);
  for (struct work *work = graph->first, *next; work; work = next) {
    next = work->next;
    free(work->owned);
    free(work);
  }
  destroy_handle(&graph->handle);
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode) {
  ENTER;
  REQUIRE_OWN(stream, STREAM);
  // In the global mode, other threads' allocations would spoil the capture.
  REQUIRE(!stream->capture && mode != CU_STREAM_CAPTURE_MODE_GLOBAL, ILLEGAL_STATE);
  stream->capture = make_graph(GRAPH);
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream stream, CUgraph *graph) {
  ENTER;
  REQUIRE_OWN(stream, STREAM);
  REQUIRE(stream->capture, ILLEGAL_STATE);
  *graph = stream->capture;
  stream->capture = NULL;
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec *made, CUgraph graph, unsigned long long flags) {
  ENTER;
  REQUIRE_OWN(graph, GRAPH);
  REQUIRE(flags == 0, INVALID_VALUE);
  CUgraph executable = make_graph(EXECUTABLE_GRAPH);
  for (struct work *work = graph->first; work; work = work->next)
    append(&executable->last, duplicate(work));
  *made = (CUgraphExec)executable;
  return CUDA_SUCCESS;
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream) {
  ENTER;
  REQUIRE_OWN(executable, EXECUTABLE_GRAPH);
  REQUIRE_OWN(stream, STREAM);
  for (struct work *work = ((CUgraph)executable)->first; work; work = work->next)
    submit(stream, duplicate(work));
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph graph) {
  ENTER;
  return destroy_graph(graph, GRAPH);
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  ENTER;
  return destroy_graph((CUgraph)executable, EXECUTABLE_GRAPH);
}
