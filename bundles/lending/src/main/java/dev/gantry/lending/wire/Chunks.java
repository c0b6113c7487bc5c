package dev.gantry.lending.wire;

import dev.gantry.OffloadException;

/** A range that is on its way to or from a rank. Hold the wire's lock, but for {@link #await}. */
public final class Chunks {
  private final Wire wire;
  private final long[] requests;
  private int complete;

  /** Starts it. The other side has to give the same size. */
  public Chunks(Wire wire, boolean sending, long address, long sizeBytes, int rank, int tag) {
    this.wire = wire;
    requests =
        new long[Math.max(1, Math.toIntExact(Math.ceilDiv(sizeBytes, Protocol.CHUNK_BYTES)))];
    try {
      for (int chunk = 0; chunk < requests.length && wire.failure() == null; chunk++) {
        long offset = (long) chunk * Protocol.CHUNK_BYTES;
        int part = (int) Math.min(Protocol.CHUNK_BYTES, sizeBytes - offset);
        requests[chunk] =
            sending
                ? wire.network.send(address + offset, part, rank, tag)
                : wire.network.receive(address + offset, part, rank, tag);
      }
    } catch (OffloadException broken) {
      wire.fail(broken);
    }
  }

  public boolean isComplete() {
    try {
      while (complete < requests.length
          && wire.failure() == null
          && wire.network.isComplete(requests[complete])) {
        complete++;
        wire.expectChunks();
      }
    } catch (OffloadException broken) {
      wire.fail(broken);
    }
    return complete == requests.length;
  }

  public void await() {
    wire.await(_ -> isComplete(), 0);
  }
}
