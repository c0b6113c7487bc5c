package dev.gantry.openmp;

import dev.gantry.ErrorCode;
import dev.gantry.MemoryKind;
import dev.gantry.OffloadException;
import dev.gantry.core.device.OpenDevice;
import dev.gantry.core.memory.MemoryPool;
import dev.gantry.core.memory.SizeClasses;
import dev.gantry.openmp.mapping.Construct;
import dev.gantry.openmp.mapping.DeviceRange;
import dev.gantry.openmp.mapping.DeviceStorage;
import dev.gantry.openmp.mapping.Journal;
import dev.gantry.openmp.mapping.MapList;
import dev.gantry.openmp.mapping.MapType;
import dev.gantry.openmp.mapping.SourceText;
import dev.gantry.spi.tool.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The device memory that lasts for one kernel. Reused. */
final class PrivateStorage {
  /** What tools have been told of, by block. */
  private final Map<Long, Storage> shown = new HashMap<>();

  /** Pairs of a block and its size. */
  private long[] blocks = new long[8];

  private int words;

  /**
   * Gives a private or firstprivate item its storage, and returns the kernel's parameter for it.
   */
  long add(Construct construct, int position, OpenDevice device) {
    MapList.Entry entry = construct.entries.get(position);
    long sizeBytes = entry.sizeBytes();
    boolean pointer = entry.has(MapType.ATTACH);
    long host = pointer ? entry.base() : entry.begin();
    if (sizeBytes < 0 || sizeBytes > SizeClasses.MAX_BYTES) {
      throw new OffloadException(
          ErrorCode.INVALID_SIZE,
          "the private "
              + SourceText.item(entry.name(), host, sizeBytes)
              + " has an impossible size");
    }
    long alignment = DeviceStorage.alignment(entry.base(), host, sizeBytes);
    Journal journal = construct.journal;
    long slackBytes = journal == null ? 0 : journal.slackBytes();
    long blockBytes =
        DeviceStorage.blockBytes(host, Math.max(sizeBytes + slackBytes, 1), alignment);
    long startNanos = journal == null ? 0 : System.nanoTime();
    long block = allocate(device, blockBytes);
    long allocationNanos = journal == null ? 0 : System.nanoTime() - startNanos;
    long begin = DeviceStorage.deviceBegin(block, host, alignment);
    long extent = MemoryPool.extentOf(block, blockBytes);
    if (sizeBytes > 0 && (pointer || entry.has(MapType.TO))) {
      construct.toDevice.add(
          begin, host, sizeBytes, extent, block + blockBytes - begin - sizeBytes);
    }
    if (pointer) {
      construct.toDevice.add(
          begin, construct.scratch.word(entry.deviceBase()), Long.BYTES, extent, 0);
    }
    for (int later = position + 1; later < construct.entries.ownCount(); later++) {
      MapList.Entry capture = construct.entries.get(later);
      if (MapType.isCapture(capture.type())
          && MapType.parent(capture.type()) == position
          && capture.deviceBase() != 0) {
        construct.toDevice.add(
            begin + capture.base() - host,
            construct.scratch.word(capture.deviceBase()),
            Long.BYTES,
            extent,
            0);
      }
    }
    if (journal != null) {
      Storage storage = journal.addPrivate(entry.name(), host, begin, sizeBytes, allocationNanos);
      shown.put(block, storage);
      journal.fillPrivate(storage, construct.toDevice, device);
    }
    return begin + entry.base() - host;
  }

  long allocate(OpenDevice device, long blockBytes) {
    if (words == blocks.length) {
      blocks = Arrays.copyOf(blocks, 2 * words);
    }
    blocks[words] = device.pool(MemoryKind.DEVICE).allocate(blockBytes);
    blocks[words + 1] = blockBytes;
    words += 2;
    return blocks[words - 2];
  }

  List<DeviceRange> ranges() {
    List<DeviceRange> ranges = new ArrayList<>();
    for (int word = 0; word < words; word += 2) {
      ranges.add(new DeviceRange(blocks[word], blocks[word], blocks[word + 1]));
    }
    return ranges;
  }

  void release(Construct construct, OpenDevice device) {
    for (; words > 0; words -= 2) {
      long block = blocks[words - 2];
      long blockBytes = blocks[words - 1];
      Journal journal = construct.journal;
      Storage storage = journal == null ? null : shown.remove(block);
      if (journal == null || storage == null) {
        device.pool(MemoryKind.DEVICE).release(block, blockBytes);
      } else {
        journal.delete(storage, () -> device.pool(MemoryKind.DEVICE).release(block, blockBytes));
      }
    }
  }
}
