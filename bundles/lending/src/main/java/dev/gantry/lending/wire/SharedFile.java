package dev.gantry.lending.wire;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import dev.gantry.spi.ffi.Descriptors;
import dev.gantry.spi.ffi.NativeFunction;
import java.io.File;
import java.lang.foreign.Arena;

/**
 * The memory that a process has in common with one worker: a sparse file with no name. Its start
 * has the {@link SharedNetwork}, and a block lies at the offset that is its address in both.
 */
public final class SharedFile implements AutoCloseable {
  private static final int CLOSE_ON_EXEC_AND_SEALABLE = 0x3;
  private static final int ADD_SEALS = 1033;

  /**
   * Otherwise a worker could shorten the file, and this process would fault on what it has mapped.
   */
  private static final int SEAL_SIZE_AND_SEALS = 0x7;

  private static final int READ_WRITE_CLOSE_ON_EXEC = 0x80002;
  private static final int PUNCH_HOLE = 0x3;
  private static final int READ_WRITE = 3;
  private static final int SHARED = 1;
  private static final int ADVISE_HUGE_PAGES = 14;
  private static final long PAGE_BYTES = 4096;
  private static final long HUGE_PAGE_BYTES = 2 << 20;

  private static final NativeFunction FALLOCATE = NativeFunction.libc("fallocate");
  private static final NativeFunction MADVISE = NativeFunction.libc("madvise");

  private final int descriptor;

  private SharedFile(int descriptor) {
    this.descriptor = descriptor;
  }

  public static SharedFile create() {
    SharedFile file =
        new SharedFile(
            Descriptors.moveAside(
                callWithName("memfd_create", "gantry-worker", CLOSE_ON_EXEC_AND_SEALABLE)));
    if ((int) NativeFunction.libc("ftruncate").call(file.descriptor, AddressRange.SHARED.end()) != 0
        || (int) NativeFunction.libc("fcntl").call(file.descriptor, ADD_SEALS, SEAL_SIZE_AND_SEALS)
            != 0) {
      file.close();
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES,
          "cannot make a worker's memory; too many files may be open, or their size may be limited");
    }
    return file;
  }

  /** Opens, in a worker, the file that it has been given as its standard input. */
  public static SharedFile ofWorker() {
    return new SharedFile(callWithName("open", "/proc/thread-self/fd/0", READ_WRITE_CLOSE_ON_EXEC));
  }

  /** Returns the path by which this process can open it again. */
  public File path() {
    return new File("/proc/thread-self/fd/" + descriptor);
  }

  /** Maps a new block, and returns its address. */
  public long map(long sizeBytes, long alignment) {
    long address =
        AddressRange.SHARED.map(
            sizeBytes,
            sizeBytes < HUGE_PAGE_BYTES ? alignment : Math.max(alignment, HUGE_PAGE_BYTES),
            descriptor);
    MADVISE.call(address, sizeBytes, ADVISE_HUGE_PAGES);
    return address;
  }

  /** Maps a block that the other side has made. */
  public void mapAt(long address, long sizeBytes) {
    if (!AddressRange.SHARED.holds(address)
        || !AddressRange.mapAt(address, sizeBytes, descriptor)) {
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES,
          "the worker cannot map " + sizeBytes + " bytes of shared memory");
    }
    MADVISE.call(address, sizeBytes, ADVISE_HUGE_PAGES);
  }

  /** Gives the system a block's pages back. It reads as zeros afterwards. */
  public void discard(long address, long sizeBytes) {
    FALLOCATE.call(
        descriptor, PUNCH_HOLE, address, (sizeBytes + PAGE_BYTES - 1) & -PAGE_BYTES, 0, 0);
  }

  @Override
  public void close() {
    NativeFunction.libc("close").call(descriptor);
  }

  /** Maps the file's start, anywhere. */
  long mapStart(long sizeBytes) {
    long address =
        NativeFunction.libc("mmap").call(0, sizeBytes, READ_WRITE, SHARED, descriptor, 0);
    if (address == -1) {
      throw new OffloadException(ErrorCode.OUT_OF_RESOURCES, "cannot map a worker's memory");
    }
    return address;
  }

  private static int callWithName(String function, String name, int flags) {
    try (Arena arena = Arena.ofConfined()) {
      return (int) NativeFunction.libc(function).call(arena.allocateFrom(name).address(), flags);
    }
  }
}
