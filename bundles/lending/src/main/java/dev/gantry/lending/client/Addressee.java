package dev.gantry.lending.client;

import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.Wire;
import org.jspecify.annotations.Nullable;

/** The device that some channels' messages are for, or a server's {@link Protocol#OWN_MEMORY}. */
final class Addressee {
  final int rank;
  final int device;

  /** The copies that go with its next message. Guarded by the wire's lock. */
  final Message posted = new Message();

  /** The failure of which its driver has said that it was the last. */
  volatile @Nullable OffloadException loss;

  Addressee(int rank, int device) {
    this.rank = rank;
    this.device = device;
  }

  /** Starts a message of work, which takes the posted copies along. Hold the wire's lock. */
  Message beginWork(Wire wire, int channel) {
    Message work =
        wire.begin(Protocol.WORK, channel)
            .putInt(device)
            .putInt(posted.size())
            .putBytes(posted.address(), posted.size());
    posted.clear();
    return work;
  }
}
