package dev.gantry.lending.server;

import dev.gantry.DeviceInfo;
import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Offer;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.spi.Commands;
import dev.gantry.spi.Device;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.Driver;
import dev.gantry.spi.Immediate;
import dev.gantry.spi.PeerCopy;
import dev.gantry.spi.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/** A device of this node. It is open while the program has it open. */
public final class LentDevice {
  final Offer offer;
  final boolean hasHostMemory;
  final PostedCopies posted = new PostedCopies(this);
  private final Driver driver;
  private final ConcurrentLinkedQueue<Queue> idleQueues = new ConcurrentLinkedQueue<>();
  private final ConcurrentLinkedQueue<Long> idleStaging = new ConcurrentLinkedQueue<>();
  private volatile @Nullable Device device;
  private volatile @Nullable Immediate immediate;
  private int openings;

  public LentDevice(Driver driver, Offer offer) {
    this.driver = driver;
    this.offer = offer;
    hasHostMemory = offer.info().kind() == DeviceInfo.Kind.CPU && offer.info().sharesHostMemory();
  }

  boolean accepts(DeviceImage image) {
    return driver.accepts(offer.info(), image);
  }

  synchronized void open() {
    if (openings == 0) {
      Device opened = driver.open(offer.info());
      immediate = opened.extension(Immediate.class).orElse(null);
      device = opened;
    }
    openings++;
  }

  synchronized void close() {
    Device opened = opened();
    if (--openings == 0) {
      device = null;
      immediate = null;
      idleQueues.forEach(Queue::close);
      idleQueues.clear();
      idleStaging.forEach(buffer -> opened.free(MemoryKind.PINNED, buffer, Protocol.CHUNK_BYTES));
      idleStaging.clear();
      opened.close();
    }
  }

  Device opened() {
    Device opened = device;
    if (opened == null) {
      throw new OffloadException(ErrorCode.INVALID_DEVICE, offer.info().uid() + " is not open");
    }
    return opened;
  }

  boolean isLost() {
    Device opened = device;
    return opened != null && opened.fault().isPresent();
  }

  /** Tells whether its commands can copy to and from another device of this rank. */
  boolean reaches(LentDevice peer) {
    return peer.driver.equals(driver)
        && opened()
            .extension(PeerCopy.class)
            .filter(copies -> copies.connect(peer.offer.info()))
            .isPresent();
  }

  /** Pass the result to {@link #finish}, always. */
  Commands begin() {
    Commands commands = immediate;
    commands = commands != null ? commands : idleQueues.poll();
    return commands != null ? commands : opened().createQueue();
  }

  void finish(Commands commands) {
    if (!commands.equals(immediate) && commands instanceof Queue queue) {
      try {
        queue.await(queue.mark(), Long.MAX_VALUE);
      } catch (RuntimeException failure) {
        queue.close();
        throw failure;
      }
      idleQueues.add(queue);
    }
  }

  /** Returns pinned memory for one chunk. */
  long borrowStaging() {
    Long buffer = idleStaging.poll();
    return buffer != null
        ? buffer
        : opened().allocate(MemoryKind.PINNED, Protocol.CHUNK_BYTES, Long.BYTES);
  }

  void returnStaging(long buffer) {
    idleStaging.add(buffer);
  }
}
