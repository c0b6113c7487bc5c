package dev.gantry.abi.offload;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.core.events.ApiWork;
import dev.gantry.core.queue.Marker;
import dev.gantry.core.queue.WorkQueue;
import dev.gantry.core.rpc.RpcRegistry;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Serves liboffload's calls. */
public final class OffloadCalls {
  private static final OffloadFunction[] FUNCTIONS = OffloadFunction.values();

  private final DeviceRegistry registry;
  private final Handles handles;
  private final MemoryCalls memory;
  private final ProgramCalls programs;
  private final InfoQueries info;
  private final ErrorRecords errors = new ErrorRecords();

  /** How many more times olInit was called than olShutDown. Written under this. */
  private volatile int users;

  public OffloadCalls(DeviceRegistry registry) {
    this.registry = registry;
    ApiWork watched = ApiWork.ofCallers(registry.events());
    handles = new Handles(registry.events());
    memory = new MemoryCalls(handles, watched);
    programs = new ProgramCalls(handles, watched);
    info = new InfoQueries(handles, memory);
  }

  /** Returns 0, or the address of an error. */
  public long call(int function, long arguments) {
    try {
      if (users == 0 && FUNCTIONS[function] != OffloadFunction.INIT) {
        throw new OffloadException(ErrorCode.UNINITIALIZED, "olInit has not been called");
      }
      call(FUNCTIONS[function], new Arguments(arguments));
      return 0;
    } catch (Throwable failure) {
      return errors.of(OffloadException.from(failure));
    }
  }

  private void call(OffloadFunction function, Arguments call) {
    switch (function) {
      case INIT -> {
        countUser(1);
        registry.events().programStart().begin();
      }
      case SHUT_DOWN -> countUser(-1);
      case DEVICE_AT -> NativeMemory.putLong(call.pointer(1), deviceAt(call.word(0)));
      case REGISTER_RPC_CALLBACK -> addRpcCallback(handles.platform(call.word(0)), call.pointer(1));
      case GET_PLATFORM_INFO, GET_PLATFORM_INFO_SIZE ->
          InfoQueries.answer(call, isSize(function), info::platform);
      case GET_DEVICE_INFO, GET_DEVICE_INFO_SIZE ->
          InfoQueries.answer(call, isSize(function), info::device);
      case GET_MEM_INFO, GET_MEM_INFO_SIZE ->
          InfoQueries.answer(call, isSize(function), info::memory);
      case GET_QUEUE_INFO, GET_QUEUE_INFO_SIZE ->
          InfoQueries.answer(call, isSize(function), info::queue);
      case GET_EVENT_INFO, GET_EVENT_INFO_SIZE ->
          InfoQueries.answer(call, isSize(function), info::event);
      case GET_SYMBOL_INFO, GET_SYMBOL_INFO_SIZE ->
          InfoQueries.answer(call, isSize(function), info::symbol);
      case MEM_ALLOC -> memory.allocate(call);
      case MEM_FREE -> memory.free(call.pointer(0));
      case MEMCPY -> memory.copy(call);
      case MEM_FILL -> memory.fill(call);
      case MEM_REGISTER -> memory.register(call);
      case MEM_UNREGISTER -> memory.unregister(call);
      case CREATE_QUEUE ->
          NativeMemory.putLong(call.pointer(1), handles.addQueue(handles.device(call.word(0))));
      case DESTROY_QUEUE -> destroy(call, handles::queue);
      case SYNC_QUEUE -> handles.queue(call.word(0)).finish();
      case QUERY_QUEUE ->
          Arguments.putBoolean(call.pointer(1), handles.queue(call.word(0)).isIdle());
      case WAIT_EVENTS -> waitEvents(call);
      case LAUNCH_HOST_FUNCTION ->
          callHost(handles.queue(call.word(0)), new NativeFunction(call.pointer(1)), call.word(2));
      case CREATE_EVENT ->
          NativeMemory.putLong(
              call.pointer(1),
              handles.add(
                  new Handles.EventHandle(new Marker(handles.queue(call.word(0))), call.word(0))));
      case DESTROY_EVENT -> destroy(call, handles::event);
      case SYNC_EVENT -> handles.event(call.word(0)).marker().await(Long.MAX_VALUE);
      case GET_EVENT_ELAPSED_TIME -> elapsedMillis(call);
      case CREATE_PROGRAM -> programs.create(call);
      case IS_VALID_BINARY -> programs.isValid(call);
      case DESTROY_PROGRAM -> destroy(call, handles::program);
      case GET_SYMBOL -> programs.symbol(call);
      case CALCULATE_OPTIMAL_OCCUPANCY -> programs.occupancy(call);
      case LAUNCH_KERNEL -> programs.launch(call);
    }
  }

  private static boolean isSize(OffloadFunction function) {
    return function.name().endsWith("_SIZE");
  }

  private synchronized void countUser(int change) {
    users = Math.max(0, users + change);
    if (users == 0) {
      handles.destroyAll();
      memory.freeAll();
    }
  }

  /** Returns 0 after the last device that has a driver. */
  private long deviceAt(long index) {
    return registry.slots().stream()
        .filter(slot -> !slot.isVacant())
        .skip(index)
        .findFirst()
        .map(handles::of)
        .orElse(0L);
  }

  private void addRpcCallback(Handles.Platform platform, long function) {
    registry.rpc().addCallback(new RpcRegistry.Callback(function, platform.driverName()));
  }

  private void destroy(Arguments call, LongConsumer checkKind) {
    checkKind.accept(call.word(0));
    handles.destroy(call.word(0));
  }

  private void waitEvents(Arguments call) {
    WorkQueue queue = handles.queue(call.word(0));
    Arguments events = new Arguments(call.pointer(1));
    IntStream.range(0, Math.toIntExact(call.size(2)))
        .mapToObj(index -> handles.event(events.word(index)).marker())
        .toList()
        .forEach(marker -> marker.holdBack(queue));
  }

  private static void callHost(WorkQueue queue, NativeFunction function, long data) {
    queue.callHost(() -> function.call(data));
  }

  private void elapsedMillis(Arguments call) {
    Marker start = handles.event(call.word(0)).marker();
    Marker end = handles.event(call.word(1)).marker();
    NativeMemory.putInt(
        call.pointer(2), Float.floatToRawIntBits((float) (end.nanosSince(start) / 1e6)));
  }
}
