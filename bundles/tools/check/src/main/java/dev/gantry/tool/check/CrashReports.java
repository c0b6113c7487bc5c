package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.SourcePosition;
import dev.gantry.spi.tool.Submit;
import java.lang.foreign.Arena;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Explains a signal that ends a worker or the program. */
final class CrashReports {
  private static final int SEGMENTATION_FAULT = 11;

  /** No object lies below this. */
  private static final long NULL_PAGES_BYTES = 1 << 16;

  /** An index may be negative, but hardly by more. */
  private static final long MAX_BYTES_BELOW = 1 << 16;

  /** A host address that a kernel has, as an argument or at an offset of a block. */
  private record Pointer(long value, String name, @Nullable Block holder, long offset) {}

  private final Findings findings;
  private final Blocks blocks;
  private final CodeLines lines;

  /** The workers whose end has been reported. */
  private final Set<Integer> explained = ConcurrentHashMap.newKeySet();

  CrashReports(Findings findings, Blocks blocks, CodeLines lines) {
    this.findings = findings;
    this.blocks = blocks;
    this.lines = lines;
  }

  void ofProgram(Question crash) {
    findings.bug(
        Bug.CRASH, lines.of(crash, SourcePosition.UNKNOWN), "", "the program", describe(crash));
    findings.sumUp();
  }

  /** Reports a worker's end, unless it has said why. */
  void ofWorker(int worker) {
    findings.noteCrash();
    if (explained.add(worker)) {
      findings.bug(
          Bug.CRASH,
          blocks.kernelIn(worker),
          "",
          "a kernel",
          "has ended its process without a word, as when a thread's stack overflows; see OMP_STACKSIZE");
    }
  }

  void ofKernel(Question crash) {
    explained.add(crash.worker());
    SourcePosition kernel = blocks.kernelIn(crash.worker());
    SourcePosition position = lines.of(crash, kernel);
    long address = crash.address();
    if (crash.detail() != SEGMENTATION_FAULT || !isOfHost(address)) {
      findings.bug(Bug.CRASH, position, "", "a kernel", describe(crash));
      return;
    }
    Pointer pointer = nearestPointer(crash.worker(), address);
    Block holder = pointer == null ? null : pointer.holder;
    if (pointer != null && holder != null) {
      findings.bug(
          Bug.UNMAPPED_MEMBER,
          position,
          holder.name(),
          holder.sizeBytes,
          "has a pointer to the host's memory at byte "
              + pointer.offset
              + ", and a kernel follows it; map that member's data too, as in map(s, s.p[:n])"
              + findings.at(holder.position().isKnown() ? holder.position() : kernel));
    } else {
      String name = pointer == null ? "" : pointer.name;
      findings.bug(
          Bug.UNMAPPED_POINTER,
          position,
          name,
          name.isEmpty() ? "a pointer" : findings.item(name, 0),
          "leads a kernel to the host's memory, which a GPU cannot reach; map its data, as in map("
              + (name.isEmpty() ? "p" : name)
              + "[:n]), on or before the construct"
              + findings.at(kernel));
    }
  }

  private @Nullable Pointer nearestPointer(int worker, long address) {
    Pointer nearest = null;
    for (Blocks.Running kernel : blocks.runningIn(worker)) {
      for (Submit.Argument argument : kernel.arguments()) {
        if (isNearer(argument.value(), nearest, address)) {
          nearest = new Pointer(argument.value(), argument.name(), null, 0);
        }
      }
      for (Block block : blocks.reachedBy(kernel)) {
        for (long offset = -block.begin & (Long.BYTES - 1);
            offset + Long.BYTES <= block.sizeBytes;
            offset += Long.BYTES) {
          long value = NativeMemory.getLong(block.begin + offset);
          if (isNearer(value, nearest, address)) {
            nearest = new Pointer(value, "", block, offset);
          }
        }
      }
    }
    return nearest;
  }

  /** A pointer below the address is a better suspect than any above it. */
  private static boolean isNearer(long value, @Nullable Pointer nearest, long address) {
    return value >= NULL_PAGES_BYTES
        && value <= address + MAX_BYTES_BELOW
        && (nearest == null
            || (value <= address && (nearest.value > address || value > nearest.value))
            || (value > address && value < nearest.value))
        && isOfHost(value);
  }

  private static boolean isOfHost(long address) {
    try (Arena arena = Arena.ofConfined()) {
      return !Library.isOnDevice(address)
          && Memory.tryCopy(arena.allocate(1).address(), address, 1);
    }
  }

  private static String describe(Question crash) {
    String signal =
        NativeMemory.getString(NativeFunction.libc("sigabbrev_np").call(crash.detail()));
    long address = crash.address();
    String cause = "";
    if (crash.detail() == SEGMENTATION_FAULT) {
      cause =
          address < NULL_PAGES_BYTES
              ? ", through a null or uninitialised pointer"
              : Library.isOnDevice(address)
                      && crash.worker() >= 0
                      && Library.workerOf(address) != crash.worker()
                  ? ", through a pointer to another device's memory"
                  : ", at the address 0x" + Long.toHexString(address);
    }
    return "is ended by SIG" + signal + cause;
  }
}
