package dev.gantry.lending.client;

import dev.gantry.lending.wire.Message;
import dev.gantry.lending.wire.Protocol;
import dev.gantry.spi.DeviceImage;
import dev.gantry.spi.ffi.NativeMemory;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.LinkedHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/**
 * The images that one node has been sent. One of its ranks keeps each, and the others get it there.
 */
final class NodeImages {
  private static final long MAX_KEPT_BYTES = 256 << 20;
  private static final long SLICE_BYTES = 1 << 30;

  private record Block(Addressee owner, long address, long sizeBytes) {}

  private final Cluster cluster;

  /** By fingerprint, the oldest first. Guarded by this. */
  private final LinkedHashMap<String, Block> kept = new LinkedHashMap<>();

  private long keptBytes;

  NodeImages(Cluster cluster) {
    this.cluster = cluster;
  }

  static String fingerprint(DeviceImage image) {
    MemorySegment bytes = image.bytes();
    CRC32 first = new CRC32();
    CRC32C second = new CRC32C();
    for (long at = 0; at < bytes.byteSize(); at += SLICE_BYTES) {
      MemorySegment slice =
          NativeMemory.segment(bytes.address() + at, Math.min(SLICE_BYTES, bytes.byteSize() - at));
      first.update(slice.asByteBuffer());
      second.update(slice.asByteBuffer());
    }
    return bytes.byteSize() + "-" + first.getValue() + "-" + second.getValue();
  }

  /** Gives a rank a copy for the length of a request, which is passed what describes that copy. */
  <T> T lend(int rank, DeviceImage image, Function<Consumer<Message>, T> request) {
    Block copy = allocate(rank, image.bytes().byteSize());
    try {
      fill(copy, image);
      return request.apply(
          to ->
              to.putText(image.triple())
                  .putText(image.arch())
                  .putLong(copy.address())
                  .putLong(copy.sizeBytes()));
    } finally {
      free(copy);
    }
  }

  private synchronized void fill(Block copy, DeviceImage image) {
    Block original = kept.computeIfAbsent(fingerprint(image), _ -> send(copy.owner().rank, image));
    try (Channel channel = new Channel(cluster, copy.owner())) {
      channel
          .command(Protocol.PULL)
          .putLong(copy.address())
          .putLong(copy.sizeBytes())
          .putInt(original.owner().rank)
          .putInt(Protocol.OWN_MEMORY)
          .putLong(original.address());
      channel.finish();
    }
    while (keptBytes > MAX_KEPT_BYTES && kept.size() > 1) {
      Block oldest = kept.pollFirstEntry().getValue();
      keptBytes -= oldest.sizeBytes();
      free(oldest);
    }
  }

  private Block send(int rank, DeviceImage image) {
    Block block = allocate(rank, image.bytes().byteSize());
    try (Channel channel = new Channel(cluster, block.owner())) {
      channel.command(Protocol.WRITE_CHUNKS).putLong(block.address()).putLong(block.sizeBytes());
      channel.stream(true, image.bytes().address(), block.sizeBytes());
      channel.finish();
    } finally {
      Reference.reachabilityFence(image);
    }
    keptBytes += block.sizeBytes();
    return block;
  }

  private Block allocate(int rank, long sizeBytes) {
    Addressee owner = new Addressee(rank, Protocol.OWN_MEMORY);
    return new Block(
        owner,
        cluster.ask(
            owner,
            Protocol.ALLOCATE,
            request -> request.putLong(sizeBytes).putLong(Long.BYTES),
            Message::getLong),
        sizeBytes);
  }

  private void free(Block block) {
    cluster.ask(
        block.owner(),
        Protocol.FREE,
        request -> request.putLong(block.address()).putLong(block.sizeBytes()),
        Message::remaining);
  }
}
