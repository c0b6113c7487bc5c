package com.example.opencl;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.OutWords;
import dev.gantry.driver.kit.VendorLibrary;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.LongStream;

/** Calls OpenCL's functions by name. The constants are those of Khronos's headers, less "CL_". */
final class Cl {
  static final int DEVICE_NOT_FOUND = -1;
  static final int MEM_OBJECT_ALLOCATION_FAILURE = -4;
  static final int OUT_OF_RESOURCES = -5;
  static final int OUT_OF_HOST_MEMORY = -6;
  static final int BUILD_PROGRAM_FAILURE = -11;
  static final int INVALID_BUILD_OPTIONS = -43;
  static final int PLATFORM_NOT_FOUND_KHR = -1001;

  static final long DEVICE_TYPE_ALL = 0xFFFFFFFFL;
  static final int DEVICE_TYPE_CPU = 2;
  static final int DEVICE_SVM_FINE_GRAIN_SYSTEM = 4;
  static final int MEM_READ_WRITE = 1;
  static final int MEM_SVM_FINE_GRAIN_BUFFER = 0x400;
  static final int QUEUE_PROFILING_ENABLE = 2;
  static final int COMPLETE = 0;

  static final int DEVICE_TYPE = 0x1000;
  static final int DEVICE_MAX_COMPUTE_UNITS = 0x1002;
  static final int DEVICE_MAX_WORK_GROUP_SIZE = 0x1004;
  static final int DEVICE_GLOBAL_MEM_SIZE = 0x101F;
  static final int DEVICE_LOCAL_MEM_SIZE = 0x1023;
  static final int DEVICE_NAME = 0x102B;
  static final int DEVICE_VENDOR = 0x102C;
  static final int DEVICE_SVM_CAPABILITIES = 0x1053;
  static final int DEVICE_IL_VERSION = 0x105B;
  static final int QUEUE_PROPERTIES = 0x1093;
  static final int PROGRAM_BUILD_LOG = 0x1183;
  static final int KERNEL_WORK_GROUP_SIZE = 0x11B0;
  static final int EVENT_COMMAND_EXECUTION_STATUS = 0x11D3;
  static final int PROFILING_COMMAND_END = 0x1283;

  private final VendorLibrary library = new VendorLibrary("libOpenCL.so.1", "OpenCL's loader");
  private final Map<String, NativeFunction> functions = new ConcurrentHashMap<>();

  /** Returns whatever the function does. */
  long invoke(String name, long... arguments) {
    return functions.computeIfAbsent(name, library::function).callWith(arguments);
  }

  /** Calls a function that returns a status. */
  void call(String name, long... arguments) {
    check(name, (int) invoke(name, arguments));
  }

  /** Calls a function that returns an object, and takes a place for its status last. */
  long create(String name, long... arguments) {
    long status = OutWords.cleared(0);
    long object = invoke(name, followedBy(arguments, status));
    check(name, NativeMemory.getInt(status));
    return object;
  }

  /** Asks one of the clGet...Info functions for a number. One of 32 bits comes unsigned. */
  long number(String name, long... question) {
    long answer = OutWords.cleared(0);
    call(name, followedBy(question, Long.BYTES, answer, 0));
    return NativeMemory.getLong(answer);
  }

  /** Asks one of them for a text, which comes as one line. */
  String text(String name, long... question) {
    try (Arena arena = Arena.ofConfined()) {
      long size = OutWords.cleared(0);
      call(name, followedBy(question, 0, 0, size));
      MemorySegment answer = arena.allocate(NativeMemory.getLong(size) + 1);
      call(name, followedBy(question, answer.byteSize(), answer.address(), 0));
      return answer.getString(0).strip().replace("\n", "; ");
    }
  }

  /** Asks for the platforms, or for a platform's devices. */
  LongStream list(String name, long... question) {
    try (Arena arena = Arena.ofConfined()) {
      long count = OutWords.cleared(0);
      int status = (int) invoke(name, followedBy(question, 0, 0, count));
      if (status == PLATFORM_NOT_FOUND_KHR || status == DEVICE_NOT_FOUND) {
        return LongStream.empty();
      }
      check(name, status);
      MemorySegment answer = arena.allocate(ValueLayout.JAVA_LONG, NativeMemory.getInt(count));
      call(name, followedBy(question, NativeMemory.getInt(count), answer.address(), 0));
      return LongStream.of(answer.toArray(ValueLayout.JAVA_LONG));
    }
  }

  static void check(String name, int status) {
    if (status != 0) {
      ErrorCode code =
          switch (status) {
            case MEM_OBJECT_ALLOCATION_FAILURE, OUT_OF_RESOURCES, OUT_OF_HOST_MEMORY ->
                ErrorCode.OUT_OF_RESOURCES;
            case BUILD_PROGRAM_FAILURE -> ErrorCode.COMPILE_FAILURE;
            case INVALID_BUILD_OPTIONS -> ErrorCode.INVALID_VALUE;
            default -> ErrorCode.BACKEND_FAILURE;
          };
      throw new OffloadException(code, name + " failed with OpenCL's status " + status);
    }
  }

  /** Returns the address of a list of one object, which lasts until this thread's next list. */
  static long listOf(long object) {
    long list = OutWords.cleared(1);
    NativeMemory.putLong(list, object);
    return list;
  }

  private static long[] followedBy(long[] first, long... more) {
    return LongStream.concat(LongStream.of(first), LongStream.of(more)).toArray();
  }
}
