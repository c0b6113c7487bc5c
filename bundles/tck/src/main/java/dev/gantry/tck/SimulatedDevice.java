package dev.gantry.tck;

import dev.gantry.DeviceInfo;
import dev.gantry.spi.tool.ToolDevice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;

/** A device as a tool sees it, which notices a use of memory that the tool has no right to. */
final class SimulatedDevice implements ToolDevice {
  private static final long PAGE_BYTES = 4096;
  private static final long GUARD_BYTES = 64;
  private static final byte UNTOUCHED = (byte) 0xA5;

  /**
   * An allocation. On a GPU its address is that of a decoy, so that a tool which writes there
   * directly is found out and harms nothing.
   *
   * @param usable the data with its margins
   * @param guarded the same range at its address, with a guard on both sides
   */
  record Block(
      long address, long sizeBytes, long bytesBefore, MemorySegment usable, MemorySegment guarded) {
    MemorySegment data() {
      return usable.asSlice(bytesBefore, sizeBytes);
    }

    long bytesAfter() {
      return usable.byteSize() - bytesBefore - sizeBytes;
    }
  }

  private final DeviceInfo info;
  private final Misuses misuses;

  /** It keeps freed blocks too, so that a tool's stray access cannot harm the test. */
  private final Arena arena = Arena.ofAuto();

  private final NavigableMap<Long, Block> blocks = new ConcurrentSkipListMap<>();
  private volatile boolean finalized;

  SimulatedDevice(int number, DeviceInfo.Kind kind, Misuses misuses) {
    info = describe(number, kind);
    this.misuses = misuses;
  }

  static DeviceInfo describe(int index, DeviceInfo.Kind kind) {
    boolean host = kind == DeviceInfo.Kind.CPU;
    return new DeviceInfo(
        index,
        "simulated-" + index,
        "Simulated " + kind,
        "Gantry",
        kind,
        host ? "x86_64" : "sm_90",
        1L << 30,
        4,
        host,
        Map.of());
  }

  @Override
  public int number() {
    return info.index();
  }

  @Override
  public DeviceInfo info() {
    return info;
  }

  @Override
  public boolean hasHostMemory() {
    return info.sharesHostMemory();
  }

  @Override
  public void read(long deviceAddress, MemorySegment into) {
    into.copyFrom(range(deviceAddress, into));
  }

  @Override
  public void write(long deviceAddress, MemorySegment from) {
    range(deviceAddress, from).copyFrom(from);
  }

  /** Margins end at page boundaries, and the data ends at one. Only host memory gets them. */
  Block allocate(long sizeBytes, long marginBytes) {
    long margin = hasHostMemory() ? inWholePages(marginBytes) : 0;
    long usableBytes = margin == 0 ? sizeBytes : 2 * margin + inWholePages(sizeBytes);
    long lead = margin == 0 ? GUARD_BYTES : PAGE_BYTES;
    MemorySegment guarded =
        arena
            .allocate(lead + usableBytes + GUARD_BYTES, lead)
            .asSlice(lead - GUARD_BYTES)
            .fill(UNTOUCHED);
    MemorySegment direct = guarded.asSlice(GUARD_BYTES, usableBytes);
    long before = usableBytes - margin - sizeBytes;
    Block block =
        new Block(
            direct.address() + before,
            sizeBytes,
            before,
            hasHostMemory() ? direct : arena.allocate(usableBytes),
            guarded);
    blocks.put(direct.address(), block);
    return block;
  }

  void free(Block block) {
    blocks.remove(block.address() - block.bytesBefore());
    inspect(block);
  }

  void end() {
    finalized = true;
  }

  void inspectAll() {
    blocks.values().forEach(this::inspect);
  }

  private void inspect(Block block) {
    MemorySegment guarded = block.guarded();
    if (!isUntouched(guarded.asSlice(0, GUARD_BYTES))
        || !isUntouched(guarded.asSlice(guarded.byteSize() - GUARD_BYTES))) {
      misuses.note("the tool wrote outside a storage and the margins that it was granted");
    }
    if (!hasHostMemory() && !isUntouched(guarded)) {
      misuses.note("the tool wrote directly to a device that has no host memory");
    }
  }

  private MemorySegment range(long address, MemorySegment host) {
    if (!host.isNative()) {
      throw misuses.note("the tool gave a device a segment that is not native");
    }
    if (finalized) {
      throw misuses.note("the tool used a device's memory after deviceFinalize");
    }
    Map.Entry<Long, Block> below = blocks.floorEntry(address);
    if (below == null
        || address - below.getKey() + host.byteSize() > below.getValue().usable().byteSize()) {
      throw misuses.note(
          "the tool used %d bytes at 0x%x, which are not allocated on device %d"
              .formatted(host.byteSize(), address, number()));
    }
    return below.getValue().usable().asSlice(address - below.getKey(), host.byteSize());
  }

  private static boolean isUntouched(MemorySegment range) {
    return range.mismatch(MemorySegment.ofArray(new byte[(int) range.byteSize()]).fill(UNTOUCHED))
        < 0;
  }

  private static long inWholePages(long sizeBytes) {
    return Math.ceilDiv(sizeBytes, PAGE_BYTES) * PAGE_BYTES;
  }
}
