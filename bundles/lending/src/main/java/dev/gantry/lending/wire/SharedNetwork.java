package dev.gantry.lending.wire;

import dev.gantry.ErrorCode;
import dev.gantry.OffloadException;
import java.time.Duration;
import java.util.ArrayDeque;

/**
 * The network of a process and its worker: a {@link Ring} each way. It carries only messages, as
 * larger ranges lie in the memory that the two share.
 */
public final class SharedNetwork implements Network {
  public static final int BORROWER = 0;
  public static final int WORKER = 1;

  private static final long RECEIVING = -1;

  private record Waiting(long address, int sizeBytes) {}

  private final int rank;
  private final long start;
  private final Ring outgoing;
  private final Ring incoming;

  /** What has found the ring full. */
  private final ArrayDeque<Waiting> waiting = new ArrayDeque<>();

  private long started;
  private long inboxAddress;
  private int inboxBytes;

  public SharedNetwork(SharedFile file, int rank) {
    this.rank = rank;
    start = file.mapStart(2L * Ring.BYTES);
    outgoing = new Ring(start + (long) rank * Ring.BYTES);
    incoming = new Ring(start + (1L - rank) * Ring.BYTES);
  }

  @Override
  public int rank() {
    return rank;
  }

  @Override
  public int size() {
    return 2;
  }

  @Override
  public long send(long address, int sizeBytes, int to, int tag) {
    requireMessage(tag);
    if (!waiting.isEmpty() || !outgoing.offer(address, sizeBytes)) {
      waiting.add(new Waiting(address, sizeBytes));
    }
    return ++started;
  }

  @Override
  public long receive(long address, int sizeBytes, int from, int tag) {
    requireMessage(tag);
    inboxAddress = address;
    inboxBytes = sizeBytes;
    return RECEIVING;
  }

  @Override
  public boolean isComplete(long request) {
    if (request == RECEIVING) {
      return incoming.take(inboxAddress, inboxBytes);
    }
    while (!waiting.isEmpty()
        && outgoing.offer(waiting.element().address(), waiting.element().sizeBytes())) {
      waiting.remove();
    }
    return request <= started - waiting.size();
  }

  public boolean hasMessage() {
    return !incoming.isEmpty();
  }

  @Override
  public boolean prepareToSleep() {
    return incoming.prepareToSleep();
  }

  @Override
  public void sleep() {
    incoming.sleep();
  }

  @Override
  public void cancel(long request) {
    // Nothing is received but by isComplete.
  }

  @Override
  public void close(Duration limit) {
    AddressRange.unmap(start, 2L * Ring.BYTES);
  }

  private static void requireMessage(int tag) {
    if (tag != Wire.MESSAGE_TAG) {
      throw new OffloadException(ErrorCode.UNSUPPORTED, "a worker is sent no chunks");
    }
  }
}
