package dev.gantry.driver.kit.internal;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.Descriptors;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** A file with no name in any folder, from which the dynamic loader can load a library. */
public final class MemoryFile implements AutoCloseable {
  private static final int CLOSE_ON_EXEC = 1;
  private static final NativeFunction CREATE = NativeFunction.libc("memfd_create");
  private static final NativeFunction WRITE = NativeFunction.libc("pwrite");
  private static final NativeFunction CLOSE = NativeFunction.libc("close");
  private static final NativeFunction STATUS = NativeFunction.libc("syscall");
  private static final int SYSTEM_CALL_FSTAT = 5;
  private static final int STATUS_BYTES = 144;
  private static final int STATUS_INODE = 8;

  private final int descriptor;

  public MemoryFile(String label) {
    try (Arena arena = Arena.ofConfined()) {
      descriptor =
          Descriptors.moveAside(
              (int) CREATE.call(arena.allocateFrom(label).address(), CLOSE_ON_EXEC));
    }
    if (descriptor < 0) {
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES, "cannot make a file in memory; too many files may be open");
    }
  }

  /** Writes native bytes at an offset. */
  public void write(MemorySegment bytes, long offset) {
    long done = 0;
    while (done < bytes.byteSize()) {
      long written =
          WRITE.call(
              descriptor, bytes.address() + done, bytes.byteSize() - done, offset + done, 0, 0);
      if (written <= 0) {
        throw new OffloadException(
            ErrorCode.OUT_OF_RESOURCES,
            "cannot keep "
                + bytes.byteSize()
                + " bytes of code in memory; check the limit on file size");
      }
      done += written;
    }
  }

  /**
   * Returns a path that no other file has had. The loader takes equal paths for one library, and
   * descriptors are reused, so the inode number is spelled into the path as "/" and "./" steps.
   */
  public String uniquePath() {
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment buffer = arena.allocate(STATUS_BYTES, Long.BYTES);
      StringBuilder path = new StringBuilder(ProcessFolder.path()).append("/fd/");
      STATUS.call(SYSTEM_CALL_FSTAT, descriptor, buffer.address());
      for (long bits = NativeMemory.getLong(buffer.address() + STATUS_INODE);
          bits != 0;
          bits >>>= 1) {
        path.append((bits & 1) == 0 ? "/" : "./");
      }
      return path.append(descriptor).toString();
    }
  }

  public int descriptor() {
    return descriptor;
  }

  public static void close(int descriptor) {
    CLOSE.call(descriptor);
  }

  @Override
  public void close() {
    close(descriptor);
  }
}
