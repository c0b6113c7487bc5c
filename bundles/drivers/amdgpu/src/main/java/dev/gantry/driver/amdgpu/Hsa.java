package dev.gantry.driver.amdgpu;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The functions of ROCr that the driver calls. An optional one is looked for at run time. */
@SuppressWarnings("ImmutableEnumChecker") // Each is bound once, before any use.
enum Hsa {
  INIT("hsa_init"),
  STATUS_STRING("hsa_status_string"),
  SYSTEM_GET_INFO("hsa_system_get_info"),
  REGISTER_EVENT_HANDLER("hsa_amd_register_system_event_handler"),
  ITERATE_AGENTS("hsa_iterate_agents"),
  AGENT_GET_INFO("hsa_agent_get_info"),
  ITERATE_ISAS("hsa_agent_iterate_isas"),
  ISA_GET_INFO("hsa_isa_get_info_alt"),
  ITERATE_POOLS("hsa_amd_agent_iterate_memory_pools"),
  POOL_GET_INFO("hsa_amd_memory_pool_get_info"),
  AGENT_POOL_GET_INFO("hsa_amd_agent_memory_pool_get_info"),
  POOL_ALLOCATE("hsa_amd_memory_pool_allocate"),
  POOL_FREE("hsa_amd_memory_pool_free"),
  ALLOW_ACCESS("hsa_amd_agents_allow_access"),
  LOCK("hsa_amd_memory_lock"),
  UNLOCK("hsa_amd_memory_unlock"),
  POINTER_INFO("hsa_amd_pointer_info"),
  COPY("hsa_amd_memory_async_copy"),
  READER_CREATE("hsa_code_object_reader_create_from_memory"),
  READER_DESTROY("hsa_code_object_reader_destroy"),
  EXECUTABLE_CREATE("hsa_executable_create_alt"),
  EXECUTABLE_LOAD("hsa_executable_load_agent_code_object"),
  EXECUTABLE_FREEZE("hsa_executable_freeze"),
  EXECUTABLE_DESTROY("hsa_executable_destroy"),
  GET_SYMBOL("hsa_executable_get_symbol_by_name"),
  SYMBOL_GET_INFO("hsa_executable_symbol_get_info"),
  SIGNAL_CREATE("hsa_signal_create"),
  SIGNAL_DESTROY("hsa_signal_destroy"),
  SIGNAL_LOAD("hsa_signal_load_scacquire"),
  SIGNAL_STORE("hsa_signal_store_screlease"),
  SIGNAL_WAIT("hsa_signal_wait_scacquire"),
  QUEUE_CREATE("hsa_queue_create"),
  QUEUE_DESTROY("hsa_queue_destroy"),
  QUEUE_SET_PRIORITY("hsa_amd_queue_set_priority"),
  QUEUE_ADD_WRITE_INDEX("hsa_queue_add_write_index_relaxed"),
  QUEUE_LOAD_READ_INDEX("hsa_queue_load_read_index_scacquire"),
  ENABLE_PROFILER("hsa_amd_profiling_set_profiler_enabled"),
  GET_DISPATCH_TIME("hsa_amd_profiling_get_dispatch_time"),
  ENGINE_STATUS("hsa_amd_memory_copy_engine_status", false),
  PREFERRED_ENGINES("hsa_amd_memory_get_preferred_copy_engine", false),
  COPY_ON_ENGINE("hsa_amd_memory_async_copy_on_engine", false),
  ADDRESS_RESERVE("hsa_amd_vmem_address_reserve", false),
  ADDRESS_FREE("hsa_amd_vmem_address_free", false),
  HANDLE_CREATE("hsa_amd_vmem_handle_create", false),
  HANDLE_RELEASE("hsa_amd_vmem_handle_release", false),
  MAP("hsa_amd_vmem_map", false),
  UNMAP("hsa_amd_vmem_unmap", false),
  SET_ACCESS("hsa_amd_vmem_set_access", false);

  final String symbol;
  private final boolean required;
  private @Nullable NativeFunction function;

  Hsa(String symbol) {
    this(symbol, true);
  }

  Hsa(String symbol, boolean required) {
    this.symbol = symbol;
    this.required = required;
  }

  static void bind(VendorLibrary library) {
    for (Hsa each : values()) {
      each.function = each.required ? library.function(each.symbol) : library.find(each.symbol);
    }
  }

  boolean exists() {
    return function != null;
  }

  /** Calls a function that returns a value rather than a status. */
  long value(long a, long b, long c, long d, long e) {
    return Objects.requireNonNull(function).call(a, b, c, d, e, 0);
  }

  void call(long a, long b, long c, long d, long e) {
    check((int) value(a, b, c, d, e));
  }

  void call(long a, long b) {
    call(a, b, 0, 0, 0);
  }

  /** Calls a function of up to ten parameters, which are the words at an address. */
  void callWide(long words) {
    check((int) Callbacks.CALL_WIDE.call(Objects.requireNonNull(function).address(), words));
  }

  /** Returns a property of an object, of up to 8 bytes. */
  long info(long object, int property) {
    long out = OutWords.cleared(0);
    call(object, property, out, 0, 0);
    return NativeMemory.getLong(out);
  }

  /** Returns the handles that an iteration over an agent's things, or over the agents, visits. */
  long[] collect(long agent) {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment list = arena.allocate(ValueLayout.JAVA_LONG, 1 + Callbacks.MAX_COLLECTED);
      if (this == ITERATE_AGENTS) {
        call(Callbacks.COLLECT, list.address());
      } else {
        call(agent, Callbacks.COLLECT, list.address(), 0, 0);
      }
      return list.asSlice(Long.BYTES, list.get(ValueLayout.JAVA_LONG, 0) * Long.BYTES)
          .toArray(ValueLayout.JAVA_LONG);
    }
  }

  void check(int status) {
    if (status == HsaAbi.HSA_STATUS_SUCCESS) {
      return;
    }
    ErrorCode code =
        switch (status) {
          case HsaAbi.HSA_STATUS_ERROR_OUT_OF_RESOURCES,
              HsaAbi.HSA_STATUS_ERROR_INVALID_ALLOCATION ->
              ErrorCode.OUT_OF_RESOURCES;
          case HsaAbi.HSA_STATUS_ERROR_INVALID_CODE_OBJECT,
              HsaAbi.HSA_STATUS_ERROR_INVALID_ISA,
              HsaAbi.HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS,
              HsaAbi.HSA_STATUS_ERROR_VARIABLE_UNDEFINED ->
              ErrorCode.INVALID_BINARY;
          default -> ErrorCode.BACKEND_FAILURE;
        };
    throw new OffloadException(code, symbol + " failed: " + describe(status));
  }

  static String describe(int status) {
    long out = OutWords.cleared(0);
    boolean known =
        (int) STATUS_STRING.value(status, out, 0, 0, 0) == HsaAbi.HSA_STATUS_SUCCESS
            && NativeMemory.getLong(out) != 0;
    return known
        ? NativeMemory.getString(NativeMemory.getLong(out))
        : "status 0x" + Integer.toHexString(status);
  }
}
