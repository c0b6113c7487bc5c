package dev.gantry.lending.server;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.AddressRange;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.MirrorEnd;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Kernel;
import dev.gantry.spi.ParameterType;
import dev.gantry.spi.Pinning;
import dev.gantry.spi.Program;
import dev.gantry.spi.RemoteAccess;
import dev.gantry.spi.ffi.NativeFunction;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Serves one request.
 *
 * @param device null for the server's own memory
 */
record Requests(Server server, @Nullable LentDevice device, Message in, Message answer) {
  private static final NativeFunction MALLOC = NativeFunction.libc("malloc");
  private static final NativeFunction FREE = NativeFunction.libc("free");
  private static final int MIRROR_ALIGNMENT = 64;
  private static final long MAX_ADDRESS = 1L << 56;

  static LentDevice require(@Nullable LentDevice device) {
    if (device == null) {
      throw new OffloadException(ErrorCode.INVALID_DEVICE, "the server's own memory is no device");
    }
    return device;
  }

  void serve(int request) {
    switch (request) {
      case Protocol.OPEN -> require(device).open();
      case Protocol.CLOSE -> require(device).close();
      case Protocol.ALLOCATE -> answer.putLong(allocate(in.getLong(Long.MAX_VALUE), in.getSize()));
      case Protocol.FREE -> free(in.getLong(), in.getSize());
      case Protocol.ACCEPTS -> answer.putFlag(require(device).accepts(image()));
      case Protocol.LOAD ->
          answer.putInt(
              server.programs.add(
                  new LentProgram(server, require(device), opened().load(image(), in.getInt()))));
      case Protocol.KERNEL -> describeKernel(server.programs.get(in.getInt()), in.getText());
      case Protocol.PREFERRED_THREADS ->
          answer.putInt(
              server
                  .kernels
                  .get(in.getInt())
                  .kernel()
                  .preferredThreadsPerGroup(in.getInt())
                  .orElse(-1));
      case Protocol.GLOBAL ->
          program()
              .global(in.getText())
              .ifPresentOrElse(
                  global ->
                      answer
                          .putFlag(true)
                          .putLong(global.deviceAddress())
                          .putLong(global.sizeBytes()),
                  () -> answer.putFlag(false));
      case Protocol.CONSTRUCT -> program().construct();
      case Protocol.DESTRUCT -> program().destruct();
      case Protocol.UNLOAD -> server.programs.remove(in.getInt()).unload();
      case Protocol.MIRROR -> mirror(in.getInt(), MirrorEnd.read(in));
      case Protocol.END_MIRROR -> endMirror(in.getInt());
      case Protocol.SHARE -> answer.putLong(share(in.getLong(), in.getSize(), in.getFlag()));
      case Protocol.UNSHARE -> unshare(in.getLong(), in.getSize(), in.getFlag());
      case Protocol.CONNECT ->
          answer.putFlag(require(device).reaches(require(server.device(in.getInt()))));
      case Protocol.CLOCK -> answer.putLong(System.nanoTime());
      default -> throw in.corrupt("it has the command " + request);
    }
  }

  private long allocate(long sizeBytes, long alignment) {
    if (Long.bitCount(alignment) != 1) {
      throw in.corrupt("it asks for the alignment " + alignment);
    }
    long address =
        device == null
            ? MALLOC.call(sizeBytes)
            : opened().allocate(MemoryKind.DEVICE, sizeBytes, alignment);
    if (address == 0) {
      throw new OffloadException(
          ErrorCode.OUT_OF_RESOURCES, "there is no room for an image of " + sizeBytes + " bytes");
    }
    return address;
  }

  private void free(long address, long sizeBytes) {
    if (device == null) {
      FREE.call(address);
    } else {
      opened().free(MemoryKind.DEVICE, address, sizeBytes);
    }
  }

  /** Returns the address by which kernels know the block, or 0 if it is not pinned. */
  private long share(long address, long sizeBytes, boolean pins) {
    server.sharedFile().mapAt(address, sizeBytes);
    try {
      return pins
          ? opened()
              .extension(Pinning.class)
              .map(pinning -> pinning.pin(address, sizeBytes))
              .orElse(0L)
          : 0;
    } catch (RuntimeException refused) {
      AddressRange.unmap(address, sizeBytes);
      throw refused;
    }
  }

  private void unshare(long address, long sizeBytes, boolean pinned) {
    server.sharedFile(); // Only a worker has such blocks.
    if (pinned) {
      opened().extension(Pinning.class).ifPresent(pinning -> pinning.unpin(address, sizeBytes));
    }
    AddressRange.unmap(address, sizeBytes);
  }

  private void describeKernel(LentProgram owner, String name) {
    Kernel kernel = owner.program.kernel(name).orElse(null);
    answer.putFlag(kernel != null);
    if (kernel != null) {
      Optional<List<ParameterType>> parameters = kernel.parameters();
      answer
          .putInt(owner.handleOf(kernel))
          .putInt(kernel.maxThreadsPerGroup().orElse(-1))
          .putFlag(parameters.isPresent());
      parameters.orElse(List.of()).forEach(type -> answer.putText(type.name()));
    }
  }

  private void mirror(int number, RemoteAccess.Layout layout) {
    long address = opened().allocate(MemoryKind.PINNED, layout.sizeBytes(), MIRROR_ALIGNMENT);
    NativeMemory.fill(address, (byte) 0, layout.sizeBytes());
    server.wire.locked(() -> server.mirrors.add(new MirrorEnd(number, address, layout, true)));
    answer.putLong(address);
  }

  private void endMirror(int number) {
    Optional<MirrorEnd> found;
    server.wire.lock();
    try {
      found = server.mirrors.find(number);
      found.ifPresent(server.mirrors::remove);
    } finally {
      server.wire.unlock();
    }
    found.ifPresent(end -> opened().free(MemoryKind.PINNED, end.address(), end.sizeBytes()));
  }

  private DeviceImage image() {
    return new DeviceImage(
        in.getText(), in.getText(), NativeMemory.segment(in.getLong(MAX_ADDRESS), in.getSize()));
  }

  private Program program() {
    return server.programs.get(in.getInt()).program;
  }

  private Device opened() {
    return require(device).opened();
  }
}
