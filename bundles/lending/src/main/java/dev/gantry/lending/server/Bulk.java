package dev.gantry.lending.server;

import dev.gantry.OffloadException;
import dev.gantry.lending.wire.Chunks;
import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.lending.wire.Wire;
import dev.gantry.spi.Commands;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Moves one range between a device and another rank. A GPU's goes through two pinned buffers, so
 * that the bus and the network work at once. The other side waits for every chunk, so after a
 * failure the rest are sent empty, or received and dropped.
 */
final class Bulk {
  private final Wire wire;
  private final boolean sending;
  private final int rank;
  private final int tag;
  private @Nullable OffloadException failure;
  private long movedBytes;

  Bulk(Wire wire, boolean sending, int rank, int channel, @Nullable OffloadException earlier) {
    this.wire = wire;
    this.sending = sending;
    this.rank = rank;
    tag = Protocol.chunkTag(channel);
    failure = earlier;
  }

  /** Returns the first failure. No device means the server's own memory. */
  @Nullable OffloadException move(@Nullable LentDevice device, long address, long sizeBytes) {
    wire.locked(
        () -> {
          wire.expectChunks();
          wire.tell(rank, Protocol.STREAMING, 0);
        });
    if (failure == null && (device == null || device.hasHostMemory)) {
      transfer(address, sizeBytes);
      return null;
    }
    try {
      if (failure == null && device != null) {
        stage(device, address, sizeBytes);
      }
    } catch (RuntimeException thrown) {
      failure = OffloadException.from(thrown);
    }
    try (Message dropped = new Message()) {
      for (long at = movedBytes; at < sizeBytes; at += Protocol.CHUNK_BYTES) {
        long part = sending ? 0 : partAt(at, sizeBytes);
        transfer(dropped.clear().extend(part), part);
      }
    }
    return failure;
  }

  private void stage(LentDevice device, long address, long sizeBytes) {
    List<Long> buffers = new ArrayList<>();
    try {
      while (buffers.size() < 2) {
        buffers.add(device.borrowStaging());
      }
      long lead = Protocol.CHUNK_BYTES;
      for (long at = 0; at < sizeBytes + lead; at += lead, Collections.swap(buffers, 0, 1)) {
        long onBus = sending ? at : at - lead;
        long onNetwork = sending ? at - lead : at;
        Commands commands = device.begin();
        try {
          if (onBus >= 0 && onBus < sizeBytes && sending) {
            commands.copyToHost(buffers.get(0), address + onBus, partAt(onBus, sizeBytes));
          } else if (onBus >= 0 && onBus < sizeBytes) {
            commands.copyToDevice(address + onBus, buffers.get(0), partAt(onBus, sizeBytes));
          }
          if (onNetwork >= 0 && onNetwork < sizeBytes) {
            transfer(buffers.get(1), partAt(onNetwork, sizeBytes));
          }
        } finally {
          device.finish(commands);
        }
      }
    } finally {
      buffers.forEach(device::returnStaging);
    }
  }

  private void transfer(long address, long sizeBytes) {
    Chunks chunks;
    wire.lock();
    try {
      chunks = new Chunks(wire, sending, address, sizeBytes, rank, tag);
    } finally {
      wire.unlock();
    }
    movedBytes += sizeBytes;
    chunks.await();
  }

  private static long partAt(long offset, long sizeBytes) {
    return Math.min(Protocol.CHUNK_BYTES, sizeBytes - offset);
  }
}
