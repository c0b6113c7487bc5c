package dev.gantry.lending.client;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.driver.kit.StagedCopies;
import dev.gantry.driver.kit.StreamQueue;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Program;
import dev.gantry.spi.Queue;
import dev.gantry.spi.ffi.NativeMemory;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A device that a worker has opened for this process. Pinned and shared memory is memory that the
 * two have in common, and so is a processor's own.
 */
final class LocalDevice extends RemoteDevice {
  final SharedBlocks blocks;
  final StagedCopies staged;

  /** Whether its kernels can use any memory that the worker has. */
  final boolean hasHostMemory;

  private final Runnable letGo;
  private final Map<String, Boolean> peers = new ConcurrentHashMap<>();

  @SuppressWarnings("this-escape") // The copies call nothing until the first.
  LocalDevice(Cluster cluster, Loan loan, DeviceInfo info, LocalLink link) {
    super(cluster, loan);
    blocks = link.blocks;
    hasHostMemory = info.kind() == DeviceInfo.Kind.CPU && info.sharesHostMemory();
    staged = new StagedCopies(this, this::newStream);
    letGo = link.holdMemory();
  }

  @Override
  public long allocate(MemoryKind kind, long sizeBytes, long alignment) {
    if (kind == MemoryKind.DEVICE && !hasHostMemory) {
      return super.allocate(kind, sizeBytes, alignment);
    }
    long address = share(sizeBytes, alignment, !hasHostMemory);
    if (kind == MemoryKind.SHARED && blocks.kernelAddressOf(address) == 0) {
      unshare(address, sizeBytes);
      throw new OffloadException(
          ErrorCode.UNSUPPORTED,
          loan.offer().info().uid()
              + " has no shared memory in isolation, as its driver cannot lock host memory");
    }
    return address;
  }

  @Override
  public void free(MemoryKind kind, long address, long sizeBytes) {
    if (kind == MemoryKind.DEVICE && !hasHostMemory) {
      super.free(kind, address, sizeBytes);
    } else {
      unshare(address, sizeBytes);
    }
  }

  @Override
  public Program load(DeviceImage image, int deviceNumber) {
    long sizeBytes = image.bytes().byteSize();
    long copy = share(sizeBytes, Long.BYTES, false);
    try {
      NativeMemory.segment(copy, sizeBytes).copyFrom(image.bytes());
      return new RemoteProgram(
          this,
          ask(
              Protocol.LOAD,
              request ->
                  request
                      .putText(image.triple())
                      .putText(image.arch())
                      .putLong(copy)
                      .putLong(sizeBytes)
                      .putInt(deviceNumber),
              Message::getInt));
    } finally {
      unshare(copy, sizeBytes);
    }
  }

  @Override
  public Queue createQueue() {
    return new StreamQueue(newStream(), "gantry-" + loan.offer().info().uid());
  }

  @Override
  public void close() {
    try {
      staged.close();
      super.close();
    } finally {
      letGo.run();
    }
  }

  @Override
  public boolean connect(DeviceInfo peer) {
    return hasHostMemory
        || peers.computeIfAbsent(
            peer.uid(),
            _ ->
                ask(Protocol.CONNECT, request -> request.putInt(numberOf(peer)), Message::getFlag));
  }

  @Override
  public void post(long deviceAddress, long hostAddress, long sizeBytes) {
    if (blocks.holds(deviceAddress, sizeBytes)) {
      NativeMemory.copy(deviceAddress, hostAddress, sizeBytes);
    } else {
      super.post(deviceAddress, hostAddress, sizeBytes);
    }
  }

  /** Where kernels can reach the block itself, nothing has to be carried. */
  @Override
  public Mirror mirror(long hostAddress, Layout layout) {
    long kernelAddress = blocks.kernelAddressOf(hostAddress);
    if (kernelAddress == 0) {
      return super.mirror(hostAddress, layout);
    }
    return new Mirror() {
      @Override
      public long deviceAddress() {
        return kernelAddress;
      }

      @Override
      public void write(long offset, int value) {
        // The caller has written it to the block.
      }

      @Override
      public void close() {
        // The block is the caller's.
      }
    };
  }

  int numberOf(DeviceInfo peer) {
    return LocalLink.loanOf(cluster, peer).number();
  }

  private LocalStream newStream() {
    return new LocalStream(this, new Channel(cluster, addressee));
  }

  private long share(long sizeBytes, long alignment, boolean pins) {
    return blocks.add(
        sizeBytes,
        alignment,
        address -> {
          long pinned =
              ask(
                  Protocol.SHARE,
                  request -> request.putLong(address).putLong(sizeBytes).putFlag(pins),
                  Message::getLong);
          return hasHostMemory ? address : pinned;
        });
  }

  /** After the worker's end a block stays, for other devices' queues, until nobody holds any. */
  private void unshare(long address, long sizeBytes) {
    boolean pinned = !hasHostMemory && blocks.kernelAddressOf(address) != 0;
    release(
        Protocol.UNSHARE, request -> request.putLong(address).putLong(sizeBytes).putFlag(pinned));
    if (fault().isEmpty()) {
      blocks.remove(address);
    }
  }
}
