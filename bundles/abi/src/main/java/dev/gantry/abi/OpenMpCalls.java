package dev.gantry.abi;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.Demand;
import dev.gantry.core.DeviceRegistry;
import dev.gantry.openmp.Constructs;
import dev.gantry.openmp.InteropObjects;
import dev.gantry.openmp.MemoryRoutines;
import dev.gantry.openmp.OpenMpRuntime;
import dev.gantry.openmp.ReplayRoutines;
import dev.gantry.spi.Interop;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.Target;
import java.lang.foreign.Arena;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Serves libomptarget's calls. */
final class OpenMpCalls {
  /** {@code omp_invalid_device}, whose use OpenMP makes fatal. */
  private static final int INVALID_DEVICE = -2;

  private static final MemoryKind[] KINDS = {
    MemoryKind.DEVICE, MemoryKind.PINNED, MemoryKind.SHARED
  };

  private static final Map<String, Long> C_STRINGS = new ConcurrentHashMap<>();

  final OpenMpRuntime runtime;
  private final Constructs constructs;
  private final MemoryRoutines memory;
  private final DeviceRegistry registry;
  private final EntryPoints services;

  private boolean reportedFatal;
  private @Nullable ReplayRoutines replay;

  OpenMpCalls(OpenMpRuntime runtime, DeviceRegistry registry, EntryPoints services) {
    this.registry = registry;
    this.services = services;
    this.runtime = runtime;
    constructs = runtime.constructs();
    memory = runtime.memory();
  }

  long call(int operation, long a, long b, long c, long d, long e) {
    if (operation == Operation.TARGET) {
      return constructs.target(a, b, c, d, e) ? 1 : 0;
    }
    if (operation <= Operation.DATA_UPDATE) {
      constructs.data(directive(operation), a, b, c, d);
      return 0;
    }
    return Operation.hasReturnCode(operation)
        ? callRoutine(operation, a, b, c, d, e)
        : control(operation, a, b, c, d, e);
  }

  /** Writes the message and returns the result for C. It never throws. */
  long report(int operation, long deviceNumber, Throwable thrown) {
    try {
      if (registry.isEndedByAnotherThread()) {
        return Upcall.FATAL; // The C library has this thread wait for the end.
      }
      OffloadException fatal = reportUnlessFatal(operation, deviceNumber, thrown);
      return fatal == null ? Operation.FAILED : reportFatal(fatal);
    } catch (Throwable whileReporting) {
      return Operation.STOPPED;
    }
  }

  /**
   * Writes the message of a routine's failure and returns null, or returns one that ends the
   * program.
   */
  @Nullable OffloadException reportUnlessFatal(int operation, long deviceNumber, Throwable thrown) {
    OffloadException failure = OffloadException.from(thrown);
    if (!Operation.hasReturnCode(operation)) {
      return failure;
    }
    failure = failure.within(Operation.routine(operation));
    if (isFatalInRoutine(failure.code(), deviceNumber)) {
      return failure;
    }
    runtime.log().error(failure);
    return null;
  }

  private boolean isFatalInRoutine(ErrorCode code, long deviceNumber) {
    return code == ErrorCode.INVALID_BINARY
        || (code == ErrorCode.INVALID_DEVICE
            && (runtime.isMandatory() || deviceNumber == INVALID_DEVICE));
  }

  /** Many threads may meet one fault together; the program ends with one message. */
  private synchronized long reportFatal(OffloadException failure) {
    if (!reportedFatal) {
      reportedFatal = true;
      runtime.log().error(failure);
      registry.endProgram();
    }
    return Upcall.FATAL;
  }

  private static Target.Kind directive(int operation) {
    return switch (operation) {
      case Operation.DATA_ENTER -> Target.Kind.ENTER_DATA;
      case Operation.DATA_EXIT -> Target.Kind.EXIT_DATA;
      default -> Target.Kind.UPDATE;
    };
  }

  private long control(int operation, long a, long b, long c, long d, long e) {
    switch (operation) {
      case Operation.REGISTER -> runtime.register(a, NativeMemory.getString(b), c != 0);
      case Operation.ABANDON -> constructs.abandon();
      case Operation.ADD_RPC_CALLBACK -> runtime.addRpcCallback(a);
      case Operation.UNREGISTER -> runtime.unregister(a);
      case Operation.REQUIRE -> runtime.require(a);
      case Operation.CONFIGURE -> {
        runtime.setMandatory(a != 0);
        runtime.describeCallsWith(b);
        if (c != 0) {
          registry.need(Demand.SANITIZER);
        }
      }
      case Operation.CONNECT_TOOL -> services.connectTool(a);
      case Operation.END_NATIVE_TOOL -> services.endNativeTool();
      case Operation.END -> {
        return end(a != 0) ? 1 : 0;
      }
      case Operation.START_DRIVERS -> runtime.startDrivers();
      case Operation.SERVE -> services.serve(a);
      case Operation.SET_INFO_FLAGS -> runtime.log().setInfoFlags((int) a);
      case Operation.DUMP_TABLES -> runtime.dumpMappingTables();
      case Operation.INTEROP_FINISH -> runtime.interop().finish(a, b != 0);
      case Operation.INTEROP_CREATE -> {
        return createInterop(a, b != 0, (int) c, d, e);
      }
      case Operation.DEVICE_COUNT -> {
        int count = runtime.deviceCount();
        registry.events().programStart().beginOpenMp(count);
        return count;
      }
      case Operation.HOLDS_DATA -> {
        return runtime.holdsData() ? 1 : 0;
      }
      default -> throw unknown(operation);
    }
    return 0;
  }

  /** Returns whether a tool wants the program to fail. */
  private boolean end(boolean finishesCode) {
    if (finishesCode) {
      runtime.finishCode();
    }
    boolean recorded = runtime.finishRecording();
    return registry.endProgram() || !recorded;
  }

  private synchronized ReplayRoutines replay() {
    if (replay == null) {
      replay = runtime.newReplayRoutines();
    }
    return replay;
  }

  /** The first word is always the device's number. */
  private long callRoutine(int operation, long device, long a, long b, long c, long d) {
    switch (operation) {
      case Operation.FREE -> memory.free(device, a, b != 0);
      case Operation.COPY -> copy(a);
      case Operation.CHECK_RANGE -> memory.checkRange(device, a, b);
      case Operation.FILL -> memory.fill(device, a, (byte) b, c);
      case Operation.ASSOCIATE -> memory.associate(device, a, b, c, d);
      case Operation.DISASSOCIATE -> memory.disassociate(device, a);
      case Operation.LAUNCH_GRID -> constructs.launchGrid(device, a, b, (int) c, d);
      case Operation.UNPIN -> memory.unpin(device, a);
      case Operation.START_RECORDING -> replay().startRecording(device);
      case Operation.REPLAY_KERNEL -> replay().replayKernel(device, a);
      case Operation.REPLAY_FILE -> {
        return replay()
                .replayFile(
                    NativeMemory.getString(a), (int) device, NativeMemory.getString(b), (int) c)
            ? 0
            : 1;
      }
      default -> {
        return ask(operation, device, a, b);
      }
    }
    return 0;
  }

  private long ask(int operation, long device, long a, long b) {
    return switch (operation) {
      case Operation.ALLOCATE -> memory.allocate(device, KINDS[(int) a], b);
      case Operation.MAPPED_ADDRESS -> memory.mappedAddress(device, a);
      case Operation.IS_ACCESSIBLE -> memory.isAccessible(device, a, b) ? 1 : 0;
      case Operation.PREPARE_REPLAY -> replay().prepare(device, a, b != 0);
      case Operation.PIN -> memory.pin(device, a, b);
      case Operation.DEVICE_UID -> cString(runtime.info(device).uid());
      case Operation.DEVICE_DESCRIPTION -> cString(describe(device, runtime.info(device)));
      default -> throw unknown(operation);
    };
  }

  /** Reads a {@code struct copy_request}. */
  private void copy(long request) {
    memory.copy(
        word(request, 0),
        word(request, 1),
        word(request, 2),
        word(request, 3),
        word(request, 4),
        word(request, 5),
        word(request, 6));
  }

  /**
   * Reads preferences of 16 bytes, each led by a runtime's number, and fills a {@code struct
   * foreign_handles}.
   */
  private long createInterop(
      long device, boolean withQueue, int preferenceCount, long preferences, long handles) {
    int[] preferredIds = new int[preferenceCount];
    Arrays.setAll(preferredIds, index -> NativeMemory.getInt(preferences + 16L * index));
    InteropObjects.Created created = runtime.interop().create(device, withQueue, preferredIds);
    if (created == null) {
      return 0;
    }
    Interop.ForeignRuntime foreign = created.runtime();
    long[] words = {
      foreign.id(),
      cString(foreign.name()),
      foreign.vendorId(),
      cString(foreign.vendorName()),
      device,
      foreign.platform(),
      foreign.device(),
      foreign.context(),
      created.queueHandle(),
      created.token()
    };
    for (int index = 0; index < words.length; index++) {
      NativeMemory.putLong(handles + (long) index * Long.BYTES, words[index]);
    }
    return 1;
  }

  /** Returns a string that lives as long as the process. */
  private static long cString(String text) {
    return C_STRINGS.computeIfAbsent(text, key -> Arena.global().allocateFrom(key).address());
  }

  private static long word(long record, int index) {
    return NativeMemory.getLong(record + (long) index * Long.BYTES);
  }

  private static String describe(long number, DeviceInfo info) {
    return "Device "
        + number
        + ": "
        + info.name()
        + "\n  UID: "
        + info.uid()
        + "\n  Vendor: "
        + info.vendor()
        + "\n  Target: "
        + info.target()
        + "\n  Memory: "
        + info.memoryBytes()
        + " bytes\n  Compute units: "
        + info.computeUnits()
        + "\n";
  }

  private static OffloadException unknown(int operation) {
    return new OffloadException(
        ErrorCode.UNSUPPORTED,
        "the C library and the bundles are of different builds: operation " + operation);
  }
}
