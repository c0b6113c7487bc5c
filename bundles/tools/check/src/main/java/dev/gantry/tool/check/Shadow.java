package dev.gantry.tool.check;

import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import dev.gantry.spi.tool.Storage;
import dev.gantry.spi.tool.ToolDevice;
import dev.gantry.tool.check.Ranges.Range;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import java.util.function.BiPredicate;

/**
 * The host's side of a storage, as it was when the two sides last met. Ranges are offsets in it.
 */
final class Shadow {
  private static final NativeFunction MALLOC = NativeFunction.libc("malloc");
  private static final NativeFunction FREE = NativeFunction.libc("free");

  final ToolDevice device;
  final Storage storage;

  /** Where the copy holds something. */
  private final Ranges known = new Ranges();

  /** Pointers, which rightly differ between the sides. */
  private final Ranges attached = new Ranges();

  /** 0 if there was no room for it, and nothing is then known. */
  private long copy;

  Shadow(ToolDevice device, Storage storage) {
    this.device = device;
    this.storage = storage;
    copy = MALLOC.call(storage.sizeBytes());
  }

  void attach(Range range) {
    attached.add(range);
  }

  /** Notes what the host has now. */
  void take(Range range) {
    if (copy != 0) {
      NativeMemory.copy(
          copy + range.begin(), storage.hostAddress() + range.begin(), range.sizeBytes());
      known.add(range);
    }
  }

  /** Likewise, where the program has not promised that the host's memory can be read. */
  void tryTake(Range range) {
    if (copy != 0
        && Memory.tryCopy(
            copy + range.begin(), storage.hostAddress() + range.begin(), range.sizeBytes())) {
      known.add(range);
    }
  }

  /** Notes what a variable started with, which the device still has. */
  void takeFromDevice(Range range) {
    if (copy != 0) {
      device.read(
          storage.deviceAddress() + range.begin(),
          NativeMemory.segment(copy + range.begin(), range.sizeBytes()));
      known.add(range);
    }
  }

  /** Tells whether the host has changed a byte to something that the device does not have. */
  boolean hostHasNews(Range range) {
    for (Range part : comparable(range)) {
      if (host(part.begin(), part.sizeBytes()).mismatch(copy(part.begin(), part.sizeBytes())) >= 0
          && anyOnDevice(
              part,
              (offset, onDevice) ->
                  hasNews(
                      host(offset, onDevice.byteSize()),
                      copy(offset, onDevice.byteSize()),
                      onDevice))) {
        return true;
      }
    }
    return false;
  }

  /**
   * Tells whether kernels have written something that the host has not seen. It reads no host
   * memory, which may have been freed.
   */
  boolean deviceHasNews(Range range) {
    for (Range part : comparable(range)) {
      if (anyOnDevice(part, (offset, onDevice) -> isWritten(offset, onDevice))) {
        return true;
      }
    }
    return false;
  }

  /** Returns the parts of a range where the host did not have a Fortran descriptor. */
  List<Range> outsideDescriptors(Range range) {
    return copy == 0 || !known.gapsIn(range).isEmpty()
        ? List.of(range)
        : FortranDescriptors.within(copy, range).gapsIn(range);
  }

  void close() {
    FREE.call(copy);
    copy = 0;
  }

  private List<Range> comparable(Range range) {
    return copy != 0 && known.gapsIn(range).isEmpty() ? attached.gapsIn(range) : List.of();
  }

  private boolean anyOnDevice(Range range, BiPredicate<Long, MemorySegment> test) {
    boolean[] found = {false};
    Memory.visit(
        device,
        storage.deviceAddress() + range.begin(),
        range.sizeBytes(),
        (part, done) -> found[0] = found[0] || test.test(range.begin() + done, part));
    return found[0];
  }

  private static boolean hasNews(MemorySegment now, MemorySegment before, MemorySegment onDevice) {
    for (long at = 0; at < now.byteSize(); at++) {
      byte value = now.get(ValueLayout.JAVA_BYTE, at);
      if (value != before.get(ValueLayout.JAVA_BYTE, at)
          && value != onDevice.get(ValueLayout.JAVA_BYTE, at)) {
        return true;
      }
    }
    return false;
  }

  private boolean isWritten(long offset, MemorySegment onDevice) {
    MemorySegment before = copy(offset, onDevice.byteSize());
    for (long at = 0; at < onDevice.byteSize(); at++) {
      byte value = onDevice.get(ValueLayout.JAVA_BYTE, at);
      byte poison = (byte) (Memory.POISON >> ((offset + at) % Integer.BYTES * Byte.SIZE));
      if (value != before.get(ValueLayout.JAVA_BYTE, at) && value != poison) {
        return true;
      }
    }
    return false;
  }

  private MemorySegment host(long offset, long sizeBytes) {
    return NativeMemory.segment(storage.hostAddress() + offset, sizeBytes);
  }

  private MemorySegment copy(long offset, long sizeBytes) {
    return NativeMemory.segment(copy + offset, sizeBytes);
  }
}
