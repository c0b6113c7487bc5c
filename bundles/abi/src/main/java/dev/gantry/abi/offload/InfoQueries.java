package dev.gantry.abi.offload;

import dev.gantry.DeviceInfo;
import dev.gantry.DeviceProperty;
import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.core.device.DeviceSlot;
import dev.gantry.spi.Global;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;

/** The {@code olGet*Info} functions. Properties are known by their numbers in OffloadAPI.h. */
final class InfoQueries {
  private static final int TYPE_GPU = 2;
  private static final int TYPE_CPU = 3;
  private static final int TYPE_HOST = 4;

  /** Every {@code ol_device_fp_capability_flag_t} but soft float. */
  private static final int IEEE_ARITHMETIC = 0x7F;

  /** The version of LLVM whose interface this is. */
  private static final String VERSION = "22.1";

  private final Handles handles;
  private final MemoryCalls memory;

  InfoQueries(Handles handles, MemoryCalls memory) {
    this.handles = handles;
    this.memory = memory;
  }

  /** Answers a query, or with {@code sizeOnly} says how large the answer is. */
  static void answer(
      Arguments call,
      boolean sizeOnly,
      java.util.function.BiFunction<Long, Integer, Object> query) {
    MemorySegment value =
        switch (query.apply(call.word(0), (int) call.word(1))) {
          case String text -> MemorySegment.ofArray((text + "\0").getBytes(StandardCharsets.UTF_8));
          case Boolean truth -> MemorySegment.ofArray(new byte[] {(byte) (truth ? 1 : 0)});
          case Integer number -> MemorySegment.ofArray(new int[] {number});
          case int[] numbers -> MemorySegment.ofArray(numbers);
          case Object word -> MemorySegment.ofArray(new long[] {(Long) word});
        };
    if (sizeOnly) {
      NativeMemory.putLong(call.pointer(2), value.byteSize());
    } else if (Long.compareUnsigned(call.word(2), value.byteSize()) < 0) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "the property needs " + value.byteSize() + " bytes, not " + call.word(2));
    } else {
      NativeMemory.segment(call.pointer(3), value.byteSize()).copyFrom(value);
    }
  }

  Object platform(long handle, int property) {
    Handles.Platform platform = handles.platform(handle);
    return switch (property) {
      case 0 -> platform.driverName();
      case 1 -> platform.vendor();
      case 2 -> VERSION;
      case 3 -> platform.backend();
      default -> throw unknown(property);
    };
  }

  Object device(long handle, int property) {
    DeviceSlot slot = handles.device(handle);
    DeviceInfo info = slot.info();
    int threads = (int) info.property(DeviceProperty.MAX_THREADS_PER_GROUP);
    return switch (property) {
      case 0 ->
          slot.hasHostMemory()
              ? TYPE_HOST
              : info.kind() == DeviceInfo.Kind.GPU ? TYPE_GPU : TYPE_CPU;
      case 1 -> handles.of(new Handles.Platform(slot.driverName(), info.vendor(), slot.backend()));
      case 2 -> info.target();
      case 3 -> info.name();
      case 4 -> info.uid();
      case 5 -> info.vendor();
      case 6 -> VERSION;
      case 7 -> threads;
      case 8 -> new int[] {threads, threads, threads};
      case 9 -> Integer.MAX_VALUE;
      case 10 -> new int[] {Integer.MAX_VALUE, Integer.MAX_VALUE, Integer.MAX_VALUE};
      case 11 -> (int) info.property(DeviceProperty.VENDOR_ID);
      case 12 -> info.computeUnits();
      case 13 -> (int) info.property(DeviceProperty.CLOCK_MHZ);
      case 14 -> (int) info.property(DeviceProperty.MEMORY_CLOCK_MHZ);
      case 15 -> Long.SIZE;
      case 16, 17 -> info.memoryBytes();
      case 18 -> info.property(DeviceProperty.SHARED_BYTES_PER_GROUP);
      case 19, 20 -> IEEE_ARITHMETIC;
      case 21, 28 -> 0; // Half precision is not promised.
      case 22, 23, 24, 25, 26, 27 -> 1; // A thread of a grid works on scalars.
      default -> throw unknown(property);
    };
  }

  Object memory(long address, int property) {
    MemoryCalls.Block block = memory.holding(address);
    if (block == null) {
      throw new OffloadException(
          address == 0 ? ErrorCode.INVALID_NULL_POINTER : ErrorCode.NOT_FOUND,
          "the address is in no allocation of olMemAlloc");
    }
    return switch (property) {
      case 0 -> handles.of(block.slot());
      case 1 -> block.address();
      case 2 -> block.sizeBytes();
      case 3 -> MemoryCalls.KINDS.indexOf(block.kind());
      default -> throw unknown(property);
    };
  }

  Object queue(long handle, int property) {
    Handles.QueueHandle asked = handles.queueHandle(handle);
    return switch (property) {
      case 0 -> handles.of(asked.slot());
      case 1 -> asked.queue().isIdle();
      default -> throw unknown(property);
    };
  }

  Object event(long handle, int property) {
    Handles.EventHandle event = handles.event(handle);
    return switch (property) {
      case 0 -> event.queueHandle();
      case 1 -> event.marker().await(0);
      default -> throw unknown(property);
    };
  }

  Object symbol(long handle, int property) {
    Global global = handles.symbol(handle).global();
    if (property == 0) {
      return global == null ? 0 : 1;
    }
    if (property != 1 && property != 2) {
      throw unknown(property);
    }
    if (global == null) {
      throw new OffloadException(ErrorCode.SYMBOL_KIND, "the symbol is not a global variable");
    }
    return property == 1 ? global.deviceAddress() : global.sizeBytes();
  }

  private static OffloadException unknown(int property) {
    return new OffloadException(ErrorCode.INVALID_ENUMERATION, "there is no property " + property);
  }
}
